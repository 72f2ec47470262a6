package dev.tenon.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.Gson;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.request.EmbeddingInputType;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.aggregator.ReRankingContentAggregator;
import dev.langchain4j.rag.query.Query;
import dev.tenon.text.Reranker;
import dev.tenon.text.TextEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TenonModelsTest {
    private static final Path MODELS = Path.of(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models");

    /** The results of sentence-transformers. */
    private record Expected(
            List<String> texts,
            String query,
            float[][] embeddings,
            float[][] documents,
            float[][] queries,
            float[] scores) {
        static Expected read(Path directory) throws IOException {
            return new Gson().fromJson(Files.readString(directory.resolve("expected.json")), Expected.class);
        }

        List<TextSegment> listSegments() {
            return texts.stream().map(TextSegment::from).toList();
        }
    }

    private static void assertVectors(List<Embedding> actual, float[]... expected) {
        assertThat(actual)
                .zipSatisfy(
                        List.of(expected),
                        (embedding, vector) -> assertThat(embedding.vector()).containsExactly(vector, within(1e-4f)));
    }

    @Test
    void embedsWithThePromptOfTheInputType() throws IOException {
        Path directory = MODELS.resolve("v5_bert_modes");
        Expected expected = Expected.read(directory);
        try (TextEmbedder embedder = TextEmbedder.load(directory)) {
            EmbeddingModel model = TenonEmbeddingModel.of(embedder);
            assertThat(model)
                    .returns(32, EmbeddingModel::dimension)
                    .returns("v5_bert_modes", EmbeddingModel::modelName);
            assertVectors(model.embedAll(expected.listSegments()).content(), expected.embeddings());
            assertVectors(List.of(model.embed(expected.texts().getFirst()).content()), expected.embeddings()[0]);
            EmbeddingRequest documents = EmbeddingRequest.builder()
                    .textSegments(expected.listSegments())
                    .inputType(EmbeddingInputType.DOCUMENT)
                    .build();
            assertVectors(model.embed(documents).embeddings(), expected.documents());
            EmbeddingRequest query = EmbeddingRequest.builder()
                    .textSegment(TextSegment.from(expected.query()))
                    .inputType(EmbeddingInputType.QUERY)
                    .build();
            assertVectors(model.embed(query).embeddings(), expected.queries());
            assertThat(model.embed("a a a").tokenUsage().inputTokenCount()).isEqualTo(5);
        }
    }

    @Test
    void refusesAParameterThatItWouldIgnore() {
        try (TextEmbedder embedder = TextEmbedder.load(MODELS.resolve("v4_bert_mean"))) {
            EmbeddingRequest request = EmbeddingRequest.builder()
                    .textSegment(TextSegment.from("a"))
                    .dimensions(8)
                    .build();
            assertThatThrownBy(() -> TenonEmbeddingModel.of(embedder).embed(request))
                    .hasMessageContaining("dimensions");
        }
    }

    @Test
    void scoresInTheSegmentsOrderAndReranksContent() throws IOException {
        Path directory = MODELS.resolve("v4_bert_rerank");
        Expected expected = Expected.read(directory);
        try (Reranker reranker = Reranker.load(directory)) {
            TenonScoringModel model = TenonScoringModel.of(reranker);
            Response<List<Double>> scores = model.scoreAll(expected.listSegments(), expected.query());
            assertThat(scores.content()).hasSameSizeAs(expected.texts());
            for (int i = 0; i < expected.scores().length; i++) {
                assertThat(scores.content().get(i)).isCloseTo(expected.scores()[i], within(1e-4));
            }
            List<Content> contents =
                    expected.listSegments().stream().map(Content::from).toList();
            assertThat(new ReRankingContentAggregator(model)
                            .aggregate(Map.of(Query.from(expected.query()), List.of(contents))))
                    .extracting(content -> expected.scores()[
                            expected.texts().indexOf(content.textSegment().text())])
                    .hasSameSizeAs(contents)
                    .isSortedAccordingTo(Comparator.reverseOrder());
        }
    }
}
