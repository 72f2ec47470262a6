package dev.tenon.benchmarks.text;

import static java.util.Objects.requireNonNull;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import dev.tenon.LoadOptions;
import dev.tenon.langchain4j.TenonEmbeddingModel;
import dev.tenon.text.TextEmbedder;
import dev.tenon.text.Tokenizer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** {@code TextBenchmark DIRECTORY [query] [batch] [tokenizer]}, on the output directory of {@code make_minilm.py}. */
public final class TextBenchmark {
    private static final int BATCH_SIZE = 32;
    private static final int QUERY_TOKEN_COUNT = 16;

    private final Path modelDirectory;
    private final Path tokenizerFile;
    private final Path onnxFile;
    private final Tokenizer tokenizer;

    private TextBenchmark(Path directory) {
        modelDirectory = directory.resolve("all-MiniLM-L6-v2");
        tokenizerFile = modelDirectory.resolve("tokenizer.json");
        onnxFile = directory.resolve("minilm.onnx");
        tokenizer = Tokenizer.load(tokenizerFile).withoutTruncation();
    }

    /** Prints a table for each section; all of them if none is named. */
    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            System.err.println("Usage: TextBenchmark DIRECTORY [query] [batch] [tokenizer]");
            System.exit(2);
        }
        TextBenchmark benchmark = new TextBenchmark(Path.of(arguments[0]));
        for (String section : arguments.length > 1
                ? List.of(arguments).subList(1, arguments.length)
                : List.of("query", "batch", "tokenizer")) {
            switch (section) {
                case "query" ->
                    benchmark.compareEmbedders(
                            List.of(SampleTexts.createText(benchmark.tokenizer, QUERY_TOKEN_COUNT, new Random(0))),
                            Duration.ofSeconds(1));
                case "batch" ->
                    benchmark.compareEmbedders(
                            SampleTexts.createPassages(benchmark.tokenizer, BATCH_SIZE), Duration.ofMillis(700));
                case "tokenizer" -> benchmark.compareTokenizers();
                default ->
                    throw new IllegalArgumentException("section must be query, batch or tokenizer, but is " + section);
            }
        }
    }

    private void compareEmbedders(List<String> texts, Duration roundDuration) throws Exception {
        IntSummaryStatistics lengths =
                texts.stream().mapToInt(text -> tokenizer.encode(text).size()).summaryStatistics();
        System.out.printf(
                Locale.ROOT,
                "%n%d texts, %d tokens, %d when padded%n",
                texts.size(),
                lengths.getSum(),
                lengths.getMax() * texts.size());
        try (TextEmbedder float32 = TextEmbedder.load(modelDirectory);
                TextEmbedder int8 =
                        TextEmbedder.load(modelDirectory, LoadOptions.defaults().withInt8(true));
                OnnxEmbedder onnx = new OnnxEmbedder(onnxFile, tokenizerFile)) {
            Map<String, Supplier<float[][]>> embedders = new LinkedHashMap<>();
            embedders.put("ONNX Runtime, padded", () -> onnx.embed(texts));
            embedders.put("LangChain4j, in-process", bindTexts(new AllMiniLmL6V2EmbeddingModel(), texts));
            embedders.put("Tenon", bindTexts(TenonEmbeddingModel.of(float32), texts));
            embedders.put("Tenon, int8", bindTexts(TenonEmbeddingModel.of(int8), texts));
            float[][] reference =
                    requireNonNull(embedders.get("LangChain4j, in-process")).get();
            InterleavedTimer.measure(embedders, roundDuration)
                    .forEach((name, milliseconds) -> System.out.printf(
                            Locale.ROOT,
                            "%-24s %8.2f ms  %s%n",
                            name,
                            milliseconds,
                            describeAgreement(
                                    requireNonNull(embedders.get(name)).get(), reference)));
        }
    }

    private static Supplier<float[][]> bindTexts(EmbeddingModel model, List<String> texts) {
        List<TextSegment> segments = texts.stream().map(TextSegment::from).toList();
        return () -> model.embedAll(segments).content().stream()
                .map(Embedding::vector)
                .toArray(float[][]::new);
    }

    /** The vectors have length 1. */
    private static String describeAgreement(float[][] actual, float[][] reference) {
        double maxDifference = 0;
        double minCosine = 1;
        for (int row = 0; row < actual.length; row++) {
            double cosine = 0;
            for (int i = 0; i < actual[row].length; i++) {
                maxDifference = Math.max(maxDifference, Math.abs(actual[row][i] - reference[row][i]));
                cosine += actual[row][i] * reference[row][i];
            }
            minCosine = Math.min(minCosine, cosine);
        }
        return String.format(
                Locale.ROOT,
                "against LangChain4j: largest difference %.1e, lowest cosine %.4f",
                maxDifference,
                minCosine);
    }

    private void compareTokenizers() throws IOException, InterruptedException {
        List<String> texts = SampleTexts.createPassages(tokenizer, 256);
        System.out.printf(
                Locale.ROOT,
                "%nTokenizing %d texts, %d characters%n",
                texts.size(),
                texts.stream().mapToInt(String::length).sum());
        try (HuggingFaceTokenizer djl =
                HuggingFaceTokenizer.newInstance(tokenizerFile, Map.of("padding", "false", "truncation", "false"))) {
            for (String text : texts) {
                if (!Arrays.equals(
                        djl.encode(text).getIds(),
                        Arrays.stream(tokenizer.encode(text).ids())
                                .asLongStream()
                                .toArray())) {
                    throw new IllegalStateException("The tokenizers disagree on: " + text);
                }
            }
            Map<String, Supplier<?>> sides = new LinkedHashMap<>();
            sides.put(
                    "DJL, one text a call",
                    () -> texts.stream().map(djl::encode).toList());
            sides.put("DJL, batchEncode", () -> djl.batchEncode(texts));
            sides.put("Tenon", () -> texts.stream().map(tokenizer::encode).toList());
            InterleavedTimer.measure(sides, Duration.ofMillis(250))
                    .forEach((name, milliseconds) ->
                            System.out.printf(Locale.ROOT, "%-24s %8.2f ms%n", name, milliseconds));
        }
    }
}
