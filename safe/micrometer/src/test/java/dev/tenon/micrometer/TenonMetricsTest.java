package dev.tenon.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.DType;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.serving.Batcher;
import dev.tenon.testing.Corpus;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class TenonMetricsTest {
    private static final Path MODEL = Corpus.torch("export_mlp").model();
    private static final Map<String, Tensor> THREE_ROWS = Map.of("input", Tensor.zeros(DType.FLOAT32, 3, 8));

    private final MeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void recordsCallsAndMemoryUntilClosed() {
        try (Model model = Model.load(MODEL)) {
            try (TenonMetrics metrics = new TenonMetrics()) {
                metrics.bindTo(registry);
                model.run(THREE_ROWS);
                model.runAsync(THREE_ROWS).join();
            }
            model.run(THREE_ROWS);
            assertThat(registry.get("tenon.calls")
                            .tags("model", MODEL.toString(), "function", "forward", "outcome", "success")
                            .timer())
                    .satisfies(timer -> assertThat(timer.count()).isEqualTo(2))
                    .satisfies(timer ->
                            assertThat(timer.totalTime(TimeUnit.NANOSECONDS)).isPositive());
            assertThat(registry.get("tenon.batch.size").summary().totalAmount()).isEqualTo(6);
            assertThat(registry.get("tenon.models.open").gauge().value()).isOne();
            assertThat(registry.get("tenon.memory.native").gauge().value()).isGreaterThanOrEqualTo(467 * Float.BYTES);
        }
        for (String name : List.of("tenon.memory.native", "tenon.calls.active", "tenon.calls.queued")) {
            assertThat(registry.get(name).gauge().value()).as(name).isZero();
        }
        assertThat(registry.get("tenon.worker.restarts").functionCounter().count())
                .isZero();
    }

    @Test
    void tagsAFailedCall() {
        Path directory = Path.of(System.getProperty("tenon.root"), "safe/text/src/test/fixtures/models/v4_bert_mean");
        try (Model model = Model.load(directory);
                TenonMetrics metrics = new TenonMetrics()) {
            metrics.bindTo(registry);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> model.run(Map.of("input_ids", Tensor.of(new long[][] {{-1}}))));
            assertThat(registry.get("tenon.calls")
                            .tag("outcome", "error")
                            .timer()
                            .count())
                    .isOne();
        }
    }

    @Test
    void readsABatchersQueue() {
        try (Model model = Model.load(MODEL);
                Batcher batcher = Batcher.open(model.defaultFunction())) {
            TenonMetrics.forBatcher("mlp", batcher).bindTo(registry);
            batcher.run(THREE_ROWS);
            assertThat(registry.get("tenon.batcher.queued")
                            .tag("name", "mlp")
                            .gauge()
                            .value())
                    .isZero();
            assertThat(registry.get("tenon.batcher.rejected").functionCounter().count())
                    .isZero();
        }
    }
}
