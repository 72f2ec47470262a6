package dev.tenon.text;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.support.Checks;
import dev.tenon.text.internal.backend.TensorNames;
import dev.tenon.text.internal.batch.Sequence;
import dev.tenon.text.internal.batch.TextModel;
import dev.tenon.text.internal.tokenizer.EncodedText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jetbrains.annotations.NotNull;

/**
 * Scores documents against a query with a cross-encoder, as {@code CrossEncoder.predict} does.
 *
 * <p>Thread-safe: concurrent calls share batches, and no document's score depends on another document. It holds native
 * memory until it is closed; calls that are running then finish, and later ones throw {@link IllegalStateException}. An
 * interrupt ends a call before its next batch, with {@link ErrorCode#CANCELLED}.
 */
public final class Reranker implements AutoCloseable {
    private final TextModel model;
    private final String prompt;

    private Reranker(TextModel model) {
        if (model.rowSize() != 1) {
            throw model.config()
                    .settings()
                    .createUnsupportedError(
                            "id2label",
                            "a Reranker needs one label, not " + model.rowSize()
                                    + "; use TextClassifier.classifyPairs");
        }
        this.model = model;
        prompt = model.sentenceConfig().readDefaultPrompt();
    }

    /**
     * Loads a Hugging Face directory whose model has a classification head with one label.
     *
     * @throws TenonException if a file is missing or invalid, or the architecture or a setting is not supported
     */
    public static @NotNull Reranker load(@NotNull Path directory) {
        return load(directory, LoadOptions.defaults());
    }

    /** Like {@link #load(Path)}, with options. */
    public static @NotNull Reranker load(@NotNull Path directory, @NotNull LoadOptions options) {
        return TextModel.load("Reranker", directory, TensorNames.SCORES, options)
                .transferTo(Reranker::new);
    }

    /** Each document's score, in the documents' order, after the directory's activation: by default a sigmoid. */
    public float @NotNull [] score(@NotNull String query, @NotNull List<@NotNull String> documents) {
        return computeScores(query, documents, _ -> {});
    }

    /** The documents from the highest score to the lowest, each with whether it was truncated. Ties keep their order. */
    public @NotNull List<@NotNull RankedDocument> rank(
            @NotNull String query, @NotNull List<@NotNull String> documents) {
        List<TokenCount> tokenCounts = new ArrayList<>();
        float[] scores = computeScores(query, documents, tokenCounts::add);
        return IntStream.range(0, scores.length)
                .mapToObj(index -> new RankedDocument(index, scores[index], tokenCounts.get(index)))
                .sorted(Comparator.comparingDouble(RankedDocument::score).reversed())
                .toList();
    }

    private float[] computeScores(String query, List<String> documents, Consumer<TokenCount> tokenCounts) {
        String promptedQuery = prompt.concat(Checks.requireNonNull(query, "query"));
        return model.run("documents", documents, document -> {
            EncodedText tokens = model.encodeNonEmpty(List.of(promptedQuery, document));
            tokenCounts.accept(TokenCount.of(tokens));
            return new Sequence(tokens, 0);
        });
    }

    /** The most tokens that are read of a query and a document together. The longer of the two is truncated first. */
    public int maxLength() {
        return model.truncation().maxLength();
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
