package dev.tenon.text;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import dev.tenon.text.internal.backend.TensorNames;
import dev.tenon.text.internal.batch.Sequence;
import dev.tenon.text.internal.batch.TextModel;
import dev.tenon.text.internal.sentence.SentenceConfig;
import dev.tenon.text.internal.tokenizer.EncodedText;
import dev.tenon.text.internal.unicode.CharacterClasses;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jetbrains.annotations.NotNull;

/**
 * Turns texts into vectors as {@code SentenceTransformer.encode} does, following the directory's pooling, dense layers,
 * normalization, maximum length and prompts.
 *
 * <p>Thread-safe: concurrent calls share batches, and no text's vector depends on another text. It holds native memory
 * until it is closed; calls that are running then finish, and later ones throw {@link IllegalStateException}. An
 * interrupt ends a call before its next batch, with {@link ErrorCode#CANCELLED}.
 */
public final class TextEmbedder implements AutoCloseable {
    private final TextModel model;
    private final Map<String, String> prompts;
    private final String defaultPrompt;
    private final boolean stripsTexts;
    private final boolean lowercasesTexts;

    private TextEmbedder(TextModel model) {
        this.model = model;
        SentenceConfig config = model.sentenceConfig();
        prompts = config.readPrompts();
        defaultPrompt = config.readDefaultPrompt();
        stripsTexts = config.stripsTexts();
        lowercasesTexts = config.transformer().getBoolean("do_lower_case", false);
    }

    /**
     * Loads a Hugging Face or sentence-transformers directory. Without {@code modules.json}, a vector is the mean of the
     * tokens' vectors, and is not normalized.
     *
     * @throws TenonException if a file is missing or invalid, or the architecture or a setting is not supported
     */
    public static @NotNull TextEmbedder load(@NotNull Path directory) {
        return load(directory, LoadOptions.defaults());
    }

    /** Like {@link #load(Path)}, with options. */
    public static @NotNull TextEmbedder load(@NotNull Path directory, @NotNull LoadOptions options) {
        return TextModel.load("TextEmbedder", directory, TensorNames.SENTENCE_EMBEDDING, options)
                .transferTo(TextEmbedder::new);
    }

    /** The vector of one text, with the default prompt. */
    public float @NotNull [] embed(@NotNull String text) {
        return embed(List.of(Checks.requireNonNull(text, "text"))).toFloatArray();
    }

    /** The vectors of any number of texts as float32[texts, dimension], with the default prompt. */
    public @NotNull Tensor embed(@NotNull List<@NotNull String> texts) {
        return embedWithTokenCounts(texts).vectors();
    }

    /** The vector of a search query, with the {@link #queryPrompt}. */
    public float @NotNull [] embedQuery(@NotNull String query) {
        return embedWithTokenCounts(List.of(Checks.requireNonNull(query, "query")), queryPrompt())
                .getVector(0);
    }

    /** The vectors of documents to search, with the {@link #documentPrompt}. */
    public @NotNull Tensor embedDocuments(@NotNull List<@NotNull String> documents) {
        return embedWithTokenCounts(documents, documentPrompt()).vectors();
    }

    /** Like {@link #embed(List)}, and also reports each text's number of tokens and whether it was truncated. */
    public @NotNull Embeddings embedWithTokenCounts(@NotNull List<@NotNull String> texts) {
        return embedWithTokenCounts(texts, defaultPrompt);
    }

    /**
     * Like {@link #embedWithTokenCounts(List)}, with {@code prompt} before each text instead of the default prompt.
     *
     * @param prompt the text itself, such as a value of {@link #prompts}; empty for none
     */
    public @NotNull Embeddings embedWithTokenCounts(@NotNull List<@NotNull String> texts, @NotNull String prompt) {
        int promptLength = countPromptTokens(Checks.requireNonNull(prompt, "prompt"));
        List<TokenCount> tokenCounts = new ArrayList<>();
        float[] rows = model.run("texts", texts, text -> {
            EncodedText tokens = encode(prompt.concat(text));
            tokenCounts.add(TokenCount.of(tokens));
            return new Sequence(tokens, promptLength);
        });
        return new Embeddings(Tensor.wrap(rows, tokenCounts.size(), dimension()), tokenCounts);
    }

    /** The tokens of the prompt alone, without a final special token. */
    private int countPromptTokens(String prompt) {
        if (prompt.isEmpty()) {
            return 0;
        }
        int[] ids = encode(prompt).ids();
        return ids.length > 0 && model.tokenizer().isSpecial(ids[ids.length - 1]) ? ids.length - 1 : ids.length;
    }

    private EncodedText encode(String text) {
        String stripped = stripsTexts ? CharacterClasses.stripLikePython(text) : text;
        return model.encode(List.of(lowercasesTexts ? stripped.toLowerCase(Locale.ROOT) : stripped));
    }

    /** The number of values in a vector. */
    public int dimension() {
        return model.rowSize();
    }

    /** The most tokens that are read of a text, including the prompt and the special tokens. */
    public int maxLength() {
        return model.truncation().maxLength();
    }

    /** The directory's prompts by their names. Unmodifiable. */
    public @NotNull Map<@NotNull String, @NotNull String> prompts() {
        return prompts;
    }

    /** The prompt named "query"; empty if the model has none. */
    public @NotNull String queryPrompt() {
        return prompts.getOrDefault("query", "");
    }

    /** The prompt named "document"; empty if the model has none. */
    public @NotNull String documentPrompt() {
        return prompts.getOrDefault("document", "");
    }

    /** The name of the directory that the model was loaded from. */
    public @NotNull String name() {
        return model.name();
    }

    /** The model's tokenizer, which truncates at {@link #maxLength}. It stays usable after {@link #close}. */
    public @NotNull Tokenizer tokenizer() {
        return new Tokenizer(model.tokenizer(), model.truncation(), true);
    }

    @Override
    public void close() {
        model.close();
    }
}
