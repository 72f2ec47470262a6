package dev.tenon.text.internal.batch;

import static java.util.Objects.requireNonNull;

import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFile;
import dev.tenon.ModelFormat;
import dev.tenon.ModelFunction;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import dev.tenon.support.Host;
import dev.tenon.support.Lifetime;
import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import dev.tenon.support.Text;
import dev.tenon.text.internal.architecture.ModelConfig;
import dev.tenon.text.internal.backend.TensorNames;
import dev.tenon.text.internal.json.ModelFiles;
import dev.tenon.text.internal.sentence.SentenceConfig;
import dev.tenon.text.internal.tokenizer.EncodedText;
import dev.tenon.text.internal.tokenizer.TokenizerConfig;
import dev.tenon.text.internal.tokenizer.TokenizerPipeline;
import dev.tenon.text.internal.tokenizer.TokenizerReader;
import dev.tenon.text.internal.tokenizer.Truncation;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** A directory's tokenizer and one output of its model. Thread-safe. It owns the model, which closing frees. */
public final class TextModel implements AutoCloseable {
    /** This many tokens of a call's texts are sorted by length, so that the texts of a batch have similar lengths. */
    private static final int WINDOW_TOKEN_COUNT = 1 << 15;

    private final String name;
    private final Model model;
    private final Lifetime lifetime;
    private final SequenceBatcher batcher;
    private final SentenceConfig sentenceConfig;
    private final ModelConfig config;
    private final TokenizerPipeline tokenizer;
    private final Truncation truncation;
    private final boolean passesTypeIds;
    private final boolean passesPromptLengths;
    private final int rowSize;

    /** Takes ownership of {@code file} if it returns. An isolated model reads the files again when its worker restarts. */
    private TextModel(String typeName, Path path, ModelFile file, String outputName, LoadOptions options) {
        Path directory = file.path();
        name = String.valueOf(path.toAbsolutePath().normalize().getFileName());
        sentenceConfig = SentenceConfig.read(directory);
        config = ModelConfig.read(sentenceConfig.transformerDirectory());
        TokenizerConfig tokenizerConfig = TokenizerConfig.read(sentenceConfig.transformerDirectory());
        tokenizer = TokenizerReader.readDirectory(sentenceConfig.transformerDirectory(), tokenizerConfig);
        int maxLength = Math.min(
                sentenceConfig.transformer().getInt("max_seq_length", tokenizerConfig.getMaxLength()),
                config.architecture().dimensions().maxLength());
        if (maxLength <= tokenizer.countSpecialTokens(1)) {
            throw ModelFiles.createError(
                    ErrorCode.CORRUPT_FILE,
                    directory,
                    "its maximum length of " + maxLength + " tokens leaves none for a text");
        }
        truncation = tokenizer.defaultTruncation().withMaxLength(maxLength);
        // A model with one token type, such as RoBERTa, has no embedding for the second text's type.
        passesTypeIds = tokenizerConfig.hasTypeIds()
                && config.architecture().dimensions().typeCount() > 1;
        model = Model.load(directory, options.withOutputs(List.of(outputName)));
        lifetime = openLifetime(Text.printable(typeName + " " + path), model, file);
        ModelFunction function = model.defaultFunction();
        passesPromptLengths =
                function.inputs().stream().anyMatch(input -> input.name().equals(TensorNames.PROMPT_LENGTH));
        rowSize =
                requireNonNull(function.outputs().getFirst().shape()).getLast().intValue();
        batcher = new SequenceBatcher(this::runModel, Host.CORES);
    }

    /**
     * Loads a directory, or whatever else {@link Model#load} finds one in, such as a zip.
     *
     * @param typeName names the owner in messages
     */
    public static TextModel load(String typeName, Path path, String outputName, LoadOptions options) {
        if (!Checks.requireNonNull(options, "options").outputs().isEmpty()) {
            throw new IllegalArgumentException("options has the outputs " + Names.list(options.outputs()) + ", but a "
                    + typeName + " selects its own");
        }
        ModelFile file = openModelFile(Checks.requireNonNull(path, "directory"));
        try {
            if (file.format() != ModelFormat.HUGGING_FACE) {
                throw ModelFiles.createError(
                        ErrorCode.UNSUPPORTED_FORMAT,
                        path,
                        "it is a " + file.format() + " model, but a " + typeName
                                + " needs a Hugging Face directory; use Model.load");
            }
            return new TextModel(typeName, path, file, outputName, options);
        } catch (RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    private static Lifetime openLifetime(String description, Model model, ModelFile file) {
        return Lifetime.open(Lifetime.Kind.OTHER, description, 0, () -> {
            try (file) {
                model.close();
            }
        });
    }

    private static ModelFile openModelFile(Path path) {
        try {
            return ModelFile.open(path);
        } catch (TenonException e) {
            // Python's loaders take a model's name on the Hub, such as sentence-transformers/all-MiniLM-L6-v2.
            boolean resemblesHubName = !path.isAbsolute() && path.getNameCount() <= 2 && Files.notExists(path);
            String advice = resemblesHubName ? " (Tenon takes a local directory, and downloads nothing)" : "";
            throw TenonException.addContext("Cannot load " + Text.printable(path.toString()) + advice, e);
        }
    }

    public String name() {
        return name;
    }

    public SentenceConfig sentenceConfig() {
        return sentenceConfig;
    }

    public ModelConfig config() {
        return config;
    }

    public TokenizerPipeline tokenizer() {
        return tokenizer;
    }

    public Truncation truncation() {
        return truncation;
    }

    /** The number of values in the output for one sequence. */
    public int rowSize() {
        return rowSize;
    }

    /** Tokenizes one text or a pair. */
    public EncodedText encode(List<String> texts) {
        EncodedText tokens = tokenizer.encode(texts, truncation, true);
        int vocabularySize = config.architecture().dimensions().vocabularySize();
        for (int id : tokens.ids()) {
            if (id >= vocabularySize) {
                throw new IllegalArgumentException(
                        "the text has the token " + Names.quote(String.valueOf(tokenizer.findToken(id)))
                                + " with the id " + id + ", but the model's vocab_size is " + vocabularySize
                                + "; tokenizer.json and the weights don't match");
            }
        }
        return tokens;
    }

    /** Like {@link #encode}, for a model that has no result without a token. */
    public EncodedText encodeNonEmpty(List<String> texts) {
        EncodedText tokens = encode(texts);
        if (tokens.size() == 0) {
            throw new IllegalArgumentException("the text has no tokens, but the model needs at least one");
        }
        return tokens;
    }

    /**
     * Returns the rows of all inputs, in order. Only a bounded window of them is tokenized at a time.
     *
     * @param name the parameter that {@code inputs} came from, for messages
     * @param toSequence tokenizes an input; one without tokens has a row of zeros
     */
    public <T> float[] run(String name, List<T> inputs, Function<T, Sequence> toSequence) {
        float[] rows = new float
                [Shapes.arrayLength((long) Checks.requireNonNull(inputs, name).size() * rowSize, "The result")];
        lifetime.acquire();
        try {
            List<Sequence> window = new ArrayList<>();
            int windowTokenCount = 0;
            int index = 0;
            for (T input : inputs) {
                window.add(tokenizeInput(input, toSequence, name, index++));
                windowTokenCount += Math.max(1, window.getLast().length());
                if (windowTokenCount >= WINDOW_TOKEN_COUNT) {
                    runWindow(window, rows, index - window.size());
                    window.clear();
                    windowTokenCount = 0;
                }
            }
            runWindow(window, rows, index - window.size());
            return rows;
        } finally {
            lifetime.release();
        }
    }

    private static <T> Sequence tokenizeInput(
            @Nullable T input, Function<T, Sequence> toSequence, String name, int index) {
        try {
            return toSequence.apply(Checks.requireNonNull(input, "the element"));
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext(name + "[" + index + "]", e);
        }
    }

    /** Runs the sequences from the shortest to the longest, and writes their rows from row {@code firstRow} on. */
    private void runWindow(List<Sequence> window, float[] rows, int firstRow) {
        int[] order = IntStream.range(0, window.size())
                .filter(index -> window.get(index).length() > 0)
                .boxed()
                .sorted(Comparator.comparingInt(index -> window.get(index).length()))
                .mapToInt(Integer::intValue)
                .toArray();
        int start = 0;
        while (start < order.length) {
            if (Thread.currentThread().isInterrupted()) {
                throw new TenonException(ErrorCode.CANCELLED, "cancelled by an interrupt");
            }
            Batch batch = new Batch();
            int end = start;
            while (end < order.length && batch.canAdd(window.get(order[end]))) {
                batch.add(window.get(order[end++]));
            }
            FloatBuffer results = batcher.run(batch).asFloatBuffer();
            for (; start < end; start++) {
                results.get(rows, (firstRow + order[start]) * rowSize, rowSize);
            }
        }
    }

    private Tensor runModel(Batch batch) {
        List<Sequence> sequences = batch.sequences();
        int length = Math.min(batch.getPaddedLength(), truncation.maxLength());
        long[] ids = new long[sequences.size() * length];
        long[] mask = new long[ids.length];
        long[] typeIds = new long[ids.length];
        for (int row = 0; row < sequences.size(); row++) {
            EncodedText tokens = sequences.get(row).tokens();
            for (int column = 0; column < tokens.size(); column++) {
                ids[row * length + column] = tokens.ids()[column];
                typeIds[row * length + column] = passesTypeIds ? tokens.typeIds()[column] : 0;
                mask[row * length + column] = 1;
            }
        }
        Map<String, Tensor> inputs = new HashMap<>();
        inputs.put(TensorNames.INPUT_IDS, Tensor.wrap(ids, sequences.size(), length));
        inputs.put(TensorNames.ATTENTION_MASK, Tensor.wrap(mask, sequences.size(), length));
        if (config.architecture().dimensions().typeCount() > 0) {
            // Also if they are all 0: a prepared plan can't take a later input without this one.
            inputs.put(TensorNames.TOKEN_TYPE_IDS, Tensor.wrap(typeIds, sequences.size(), length));
        }
        if (passesPromptLengths) {
            inputs.put(
                    TensorNames.PROMPT_LENGTH,
                    Tensor.wrap(
                            sequences.stream().mapToLong(Sequence::promptLength).toArray()));
        }
        return model.run(inputs).single();
    }

    /** Creates this model's owner, and closes the model if that fails. */
    public <T> T transferTo(Function<TextModel, T> createOwner) {
        try {
            return createOwner.apply(this);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() {
        lifetime.close();
    }
}
