package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.Outputs;
import dev.tenon.Tensor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class IntegrationsTest {
    private static final Path MODELS = Path.of(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models");

    @Test
    void embedsThroughLangChain4jAndRecordsTheCall() {
        JsonNode expected = JsonMapper.shared().readTree(MODELS.resolve("v4_bert_mean/expected.json"));
        MeterRegistry registry = new SimpleMeterRegistry();
        Integrations.runWithMeters(
                registry,
                () -> assertThat(Integrations.embed(
                                MODELS.resolve("v4_bert_mean"),
                                expected.at("/texts/0").asString()))
                        .containsExactly(
                                JsonMapper.shared().treeToValue(expected.at("/embeddings/0"), float[].class),
                                within(1e-4f)));
        assertThat(registry.get("tenon.calls").timer().count()).isOne();
    }

    @Test
    void scoresThroughLangChain4j() {
        JsonNode expected = JsonMapper.shared().readTree(MODELS.resolve("v4_bert_rerank/expected.json"));
        assertThat(Integrations.score(
                        MODELS.resolve("v4_bert_rerank"),
                        expected.get("query").asString(),
                        expected.at("/texts/0").asString()))
                .isCloseTo(expected.at("/scores/0").asDouble(), within(1e-4));
    }

    @Test
    void writesOutputsWithJackson() {
        assertThat(Integrations.writeJson(Outputs.of(Map.of("y", Tensor.of(new float[] {1.5f})))))
                .isEqualTo("{\"y\":[1.5]}");
    }
}
