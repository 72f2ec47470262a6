package dev.tenon.samples;

import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.scoring.ScoringModel;
import dev.tenon.Outputs;
import dev.tenon.jackson.TenonModule;
import dev.tenon.langchain4j.TenonEmbeddingModel;
import dev.tenon.langchain4j.TenonScoringModel;
import dev.tenon.micrometer.TenonMetrics;
import dev.tenon.text.Reranker;
import dev.tenon.text.TextEmbedder;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import tools.jackson.databind.json.JsonMapper;

/** LangChain4j, Jackson and Micrometer, without Spring. */
final class Integrations {
    private Integrations() {}

    static float[] embed(Path directory, String text) {
        try (TextEmbedder embedder = TextEmbedder.load(directory)) {
            EmbeddingModel model = TenonEmbeddingModel.of(embedder);
            return model.embed(text).content().vector();
        }
    }

    static double score(Path directory, String query, String document) {
        try (Reranker reranker = Reranker.load(directory)) {
            ScoringModel model = TenonScoringModel.of(reranker);
            return model.score(document, query).content();
        }
    }

    static String writeJson(Outputs outputs) {
        JsonMapper mapper = JsonMapper.builder().addModule(new TenonModule()).build();
        return mapper.writeValueAsString(outputs);
    }

    static void runWithMeters(MeterRegistry registry, Runnable application) {
        try (TenonMetrics metrics = new TenonMetrics()) {
            metrics.bindTo(registry);
            application.run();
        }
    }
}
