package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.Gson;
import dev.tenon.text.TextEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TextModelsTest {
    private static final Path MODELS = Path.of(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models");
    private static final Path EMBEDDER = MODELS.resolve("v4_bert_mean");

    /** Python's results. */
    private record Expected(
            List<String> texts,
            String query,
            float[][] embeddings,
            float[][] queries,
            float[] scores,
            List<Map<String, Float>> labels) {
        static Expected read(Path directory) throws IOException {
            return new Gson().fromJson(Files.readString(directory.resolve("expected.json")), Expected.class);
        }
    }

    @Test
    void embedsAndCountsTruncatedTexts() throws IOException {
        Expected expected = Expected.read(EMBEDDER);
        assertThat(TextModels.embed(EMBEDDER).slice(1, 2).toFloatArray())
                .containsExactly(expected.embeddings()[2], within(1e-4f));
        assertThat(TextModels.computeHiddenStates(EMBEDDER, "a").shape()).containsExactly(1, 3, 16);
        try (TextEmbedder embedder = TextEmbedder.load(EMBEDDER)) {
            assertThat(TextModels.countTruncated(embedder, List.of("a", "a ".repeat(100))))
                    .isOne();
        }
    }

    @Test
    void reranksAndClassifies() throws IOException {
        Path reranker = MODELS.resolve("v4_bert_rerank");
        Expected expected = Expected.read(reranker);
        int best = IntStream.range(0, expected.scores().length)
                .boxed()
                .max(Comparator.comparing(i -> expected.scores()[i]))
                .orElseThrow();
        assertThat(TextModels.findBest(reranker, expected.query(), expected.texts()))
                .isEqualTo(expected.texts().get(best));
        Path classifier = MODELS.resolve("v4_distilbert_classify");
        assertThat(TextModels.classify(classifier, expected.texts().getFirst()))
                .isEqualTo(Expected.read(classifier)
                        .labels()
                        .getFirst()
                        .keySet()
                        .iterator()
                        .next());
    }

    @Test
    void searchFindsADocumentByItsOwnText() throws IOException {
        List<String> documents = Expected.read(EMBEDDER).texts();
        try (TextEmbedder embedder = TextEmbedder.load(EMBEDDER)) {
            List<SemanticSearch.Hit> hits = new SemanticSearch(embedder, documents).search(documents.get(3), 2);
            assertThat(hits).hasSize(2);
            assertThat(hits.getFirst().document()).isEqualTo(documents.get(3));
            assertThat(hits.getFirst().similarity())
                    .isCloseTo(1, within(1e-5))
                    .isGreaterThan(hits.getLast().similarity());
        }
    }
}
