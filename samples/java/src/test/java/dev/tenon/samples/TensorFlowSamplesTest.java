package dev.tenon.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.EagerContext;
import dev.tenon.tensorflow.EagerScope;
import dev.tenon.tensorflow.GraphInfo;
import dev.tenon.testing.Corpus;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TensorFlowSamplesTest {
    @Test
    void bothApisSeeTheOneCpu() {
        assertThat(EagerOps.rawDeviceCount())
                .isEqualTo(EagerOps.safeDeviceCount())
                .isEqualTo(1);
    }

    @Test
    void eagerOpsCompute() {
        Tensor rows = Tensor.of(new float[][] {{1, 0}, {0, 1}, {2, 2}});
        List<Tensor> batches = List.of(Tensor.of(new float[] {1, 2}), Tensor.of(new float[] {3, 4}));

        assertThat(EagerOps.readme().toFloatArray())
                .containsExactly(new float[] {0.0900f, 0.2447f, 0.6652f}, within(1e-4f));
        assertThat(EagerOps.nearest(Tensor.of(new float[][] {{0, 1}}), rows).toIntArray())
                .containsExactly(2, 1);
        try (EagerContext context = EagerContext.open()) {
            assertThat(EagerOps.sumOfSquares(context, batches).toFloatArray()).containsExactly(10, 20);
        }
    }

    @Test
    void bothApisInspectAGraph() throws IOException {
        byte[] bytes = Files.readAllBytes(Corpus.path("tensorflow/attributes/model.pb"));
        GraphInfo graph = GraphInfo.parse(bytes);
        long rawSize = Raw.withGraph(bytes, InspectingGraphs::rawListSize);
        List<Long> hashes = Raw.withGraph(
                bytes,
                (raw, status) -> IntStream.of(0, 1, 0)
                        .mapToObj(index -> InspectingGraphs.rawHash(raw, index))
                        .toList());

        assertThat(rawSize).isEqualTo(InspectingGraphs.safeListSize(graph)).isEqualTo(3);
        assertThat(hashes.get(0)).isEqualTo(hashes.get(2)).isNotEqualTo(hashes.get(1));
        assertThat(InspectingGraphs.safeSiblings(graph))
                .contains(graph.operation("matmul").input(0));
        assertThat(InspectingGraphs.opsInFunctions(
                        Corpus.tensorflow("digits_mlp").model()))
                .contains("MatMul", "Relu");
    }

    @Test
    void kernelsRun() {
        List<String> names = new ArrayList<>();
        CustomKernels.registerNormalize();
        CustomKernels.registerRaw(names::add);
        CustomKernels.registerSafe(names::add);
        try (EagerContext context = EagerContext.open();
                EagerScope scope = context.scope()) {
            scope.op("RawHello").runAll();
            scope.op("SafeHello").runAll();

            assertThat(context.run("NormalizeText", Tensor.scalar("ﬁ①"))).isEqualTo(Tensor.scalar("fi1"));
            assertThat(names).containsExactly("RawHello", "SafeHello");
        }
    }
}
