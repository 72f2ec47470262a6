package dev.tenon.text;

import static dev.tenon.text.Fixtures.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.text.Fixtures.Expected;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares each architecture, as saved by transformers 4 and 5, with transformers and sentence-transformers. */
class ModelAgreementTest {
    static List<String> listAll() throws IOException {
        return Fixtures.listModels(_ -> true);
    }

    static List<String> listEmbedders() throws IOException {
        return Fixtures.listModels(expected -> expected.embeddings() != null);
    }

    static List<String> listRerankers() throws IOException {
        return Fixtures.listModels(expected -> expected.scores() != null);
    }

    static List<String> listClassifiers() throws IOException {
        return Fixtures.listModels(expected -> expected.labels() != null);
    }

    @ParameterizedTest
    @MethodSource("listAll")
    void modelGivesTheOutputsOfTransformersInEveryLayout(String name) {
        Expected expected = Expected.of(name);
        Map<String, Tensor> inputs = new HashMap<>();
        expected.inputs().forEach((inputName, rows) -> inputs.put(inputName, Tensor.of(rows)));
        // int8 selects the padded layout for every architecture; these layers are too small to be quantized.
        LoadOptions defaults = LoadOptions.defaults();
        for (LoadOptions options : List.of(defaults, defaults.withRewrites(false), defaults.withInt8(true))) {
            try (Model model = Model.load(Fixtures.getModel(name), options)) {
                assertThat(model.format()).isEqualTo(ModelFormat.HUGGING_FACE);
                Outputs outputs = model.run(inputs);
                expected.outputs().forEach((outputName, values) -> {
                    // Python pools the first column, so its last row, which is padded on the left, is not compared.
                    Tensor output = outputs.get(outputName);
                    assertClose(
                            (outputName.equals("pooler_output") ? output.slice(0, 3) : output).toFloatArray(), values);
                });
            }
        }
    }

    @ParameterizedTest
    @MethodSource("listEmbedders")
    void embedderGivesTheVectorsOfSentenceTransformers(String name) {
        assertEmbeddings(Fixtures.getModel(name), Expected.of(name), LoadOptions.defaults());
        assertEmbeddings(
                Fixtures.getModel(name),
                Expected.of(name),
                LoadOptions.defaults().withRewrites(false));
    }

    @Test
    @EnabledIfSystemProperty(
            named = "tenon.minilm",
            matches = ".+",
            disabledReason = "needs the trained model; see docs/contributing.md")
    void trainedMiniLmGivesTheVectorsOfSentenceTransformers() {
        assertEmbeddings(
                Path.of(System.getProperty("tenon.minilm")),
                Expected.read(Fixtures.ROOT.resolve("minilm.json")),
                LoadOptions.defaults());
    }

    private static void assertEmbeddings(Path directory, Expected expected, LoadOptions options) {
        try (TextEmbedder embedder = TextEmbedder.load(directory, options)) {
            assertThat(embedder.maxLength()).isEqualTo(expected.maxLength());
            assertThat(embedder.dimension()).isEqualTo(expected.embeddings()[0].length);
            assertClose(embedder.embed(expected.texts()), expected.embeddings());
            assertClose(embedder.embedDocuments(expected.texts()), expected.documents());
            assertClose(embedder.embedQuery(expected.query()), expected.queries()[0]);
            for (int i = 0; i < expected.texts().size(); i++) {
                assertClose(embedder.embed(expected.texts().get(i)), expected.embeddings()[i]);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("listRerankers")
    void rerankerGivesTheScoresOfCrossEncoder(String name) {
        Expected expected = Expected.of(name);
        try (Reranker reranker = Reranker.load(Fixtures.getModel(name))) {
            assertClose(reranker.score(expected.query(), expected.texts()), expected.scores());
            assertThat(reranker.rank(expected.query(), expected.texts()))
                    .hasSameSizeAs(expected.texts())
                    .isSortedAccordingTo(Comparator.comparingDouble(document -> -document.score()))
                    .allSatisfy(document ->
                            assertThat(document.score()).isCloseTo(expected.scores()[document.index()], within(1e-4f)));
        }
    }

    @ParameterizedTest
    @MethodSource("listClassifiers")
    void classifierGivesTheScoresOfThePipeline(String name) {
        Expected expected = Expected.of(name);
        try (TextClassifier classifier = TextClassifier.load(Fixtures.getModel(name))) {
            assertLabels(classifier.classify(expected.texts()), expected.labels());
            assertLabels(classifier.classifyPairs(expected.query(), expected.texts()), expected.pairLabels());
        }
    }

    /** The pipeline lists the labels from the highest score to the lowest. */
    private static void assertLabels(List<Classification> actual, List<Map<String, Float>> expected) {
        assertThat(actual).zipSatisfy(expected, (result, scores) -> {
            assertThat(result.label()).isEqualTo(scores.keySet().iterator().next());
            assertThat(result.score()).isEqualTo(result.scores().get(result.label()));
            assertThat(result.scores()).containsOnlyKeys(scores.keySet());
            scores.forEach(
                    (label, score) -> assertThat(result.scores().get(label)).isCloseTo(score, within(1e-4f)));
        });
    }
}
