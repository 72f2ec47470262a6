package dev.tenon.text;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.support.Checks;
import dev.tenon.text.internal.backend.TensorNames;
import dev.tenon.text.internal.batch.Sequence;
import dev.tenon.text.internal.batch.TextModel;
import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.tokenizer.EncodedText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jetbrains.annotations.NotNull;

/**
 * Labels texts as the {@code text-classification} pipeline of transformers does. Scores are a softmax over the labels,
 * a sigmoid of each for a model with one label or several true ones, or the raw values of a regression.
 *
 * <p>Thread-safe: concurrent calls share batches, and no text's result depends on another text. It holds native memory
 * until it is closed; calls that are running then finish, and later ones throw {@link IllegalStateException}. An
 * interrupt ends a call before its next batch, with {@link ErrorCode#CANCELLED}.
 */
public final class TextClassifier implements AutoCloseable {
    private final TextModel model;
    private final List<String> labels;
    private final ScoreFunction scoreFunction;

    private TextClassifier(TextModel model) {
        this.model = model;
        Settings config = model.config().settings();
        model.config().requireSequenceClassification();
        labels = model.config().readLabels();
        if (Set.copyOf(labels).size() < labels.size()) {
            throw config.createUnsupportedError("id2label", "give each label a name of its own");
        }
        scoreFunction = ScoreFunction.read(config, labels.size());
    }

    /**
     * Loads a Hugging Face directory whose model has a sequence classification head.
     *
     * @throws TenonException if a file is missing or invalid, or the architecture or a setting is not supported
     */
    public static @NotNull TextClassifier load(@NotNull Path directory) {
        return load(directory, LoadOptions.defaults());
    }

    /** Like {@link #load(Path)}, with options. */
    public static @NotNull TextClassifier load(@NotNull Path directory, @NotNull LoadOptions options) {
        return TextModel.load("TextClassifier", directory, TensorNames.LOGITS, options)
                .transferTo(TextClassifier::new);
    }

    /** Classifies one text. */
    public @NotNull Classification classify(@NotNull String text) {
        return classify(List.of(Checks.requireNonNull(text, "text"))).getFirst();
    }

    /** Classifies any number of texts, and returns the results in their order. */
    public @NotNull List<@NotNull Classification> classify(@NotNull List<@NotNull String> texts) {
        return classifyInputs("texts", texts, List::of);
    }

    /** Classifies {@code first} paired with each of {@code seconds}, such as a premise with some hypotheses. */
    public @NotNull List<@NotNull Classification> classifyPairs(
            @NotNull String first, @NotNull List<@NotNull String> seconds) {
        Checks.requireNonNull(first, "first");
        return classifyInputs("seconds", seconds, second -> List.of(first, second));
    }

    private List<Classification> classifyInputs(
            String name, List<String> inputs, Function<String, List<String>> toTexts) {
        List<TokenCount> tokenCounts = new ArrayList<>();
        float[] logits = model.run(name, inputs, input -> {
            EncodedText tokens = model.encodeNonEmpty(toTexts.apply(input));
            tokenCounts.add(TokenCount.of(tokens));
            return new Sequence(tokens, 0);
        });
        int labelCount = labels.size();
        return IntStream.range(0, tokenCounts.size())
                .mapToObj(row -> createResult(
                        Arrays.copyOfRange(logits, row * labelCount, (row + 1) * labelCount), tokenCounts.get(row)))
                .toList();
    }

    private Classification createResult(float[] scores, TokenCount tokenCount) {
        scoreFunction.apply(scores);
        Map<String, Float> scoresByLabel = new LinkedHashMap<>();
        int best = 0;
        for (int i = 0; i < scores.length; i++) {
            scoresByLabel.put(labels.get(i), scores[i]);
            best = scores[i] > scores[best] ? i : best;
        }
        return new Classification(labels.get(best), scores[best], scoresByLabel, tokenCount);
    }

    /** The labels, in the model's order. Unmodifiable. */
    public @NotNull List<@NotNull String> labels() {
        return labels;
    }

    /** The most tokens that are read of a text or a pair, including the special tokens. */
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
