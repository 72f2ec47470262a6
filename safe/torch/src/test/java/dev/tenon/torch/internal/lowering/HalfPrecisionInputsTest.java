package dev.tenon.torch.internal.lowering;

import static dev.tenon.torch.internal.lowering.LoweredGraph.createRandom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledIf("dev.tenon.executor.Executor#isSupported")
class HalfPrecisionInputsTest {
    private static final Tensor ROW = createRandom(1, 1, 8);

    @ParameterizedTest
    @EnumSource(names = {"FLOAT16", "BFLOAT16"})
    void everyValueWidensAsInLibtorch(DType dtype) {
        ByteBuffer bits = ByteBuffer.allocate(Short.BYTES << Short.SIZE);
        for (int i = 0; i < 1 << Short.SIZE; i++) {
            bits.putShort((short) i);
        }
        Tensor input = Tensor.of(dtype, bits.flip(), 1 << 13, 8);
        LoweredGraph graph = new LoweredGraph((build, inputs) -> build.call(
                "aten::cat",
                List.of(
                        build.call("aten::to.dtype", inputs.getFirst(), ScalarTypes.code(DType.FLOAT32)),
                        build.call("aten::linear", inputs.getLast(), Tensor.zeros(DType.FLOAT32, 8, 8)))));

        LoweredGraph.Run run = graph.run(LoadOptions.defaults(), input, ROW);
        assertThat(run.rewrites()).contains("prepared plans").doesNotContain("no prepared plan");
        assertThat(run.output().slice(0, 1 << 13).toFloatArray())
                .containsExactly(graph.run(LoadOptions.defaults().withRewrites(false), input, ROW)
                        .output()
                        .slice(0, 1 << 13)
                        .toFloatArray());
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT16", "BFLOAT16"})
    void aFloat32ScalarDoesNotWidenAProduct(DType dtype) {
        new LoweredGraph((build, inputs) -> build.call(
                        "aten::mul.Tensor",
                        inputs.getFirst(),
                        build.call("aten::sum", build.call("aten::linear", inputs.getLast(), createRandom(1, 8, 8)))))
                .assertMatchesLibtorch(dtype.toString(), ROW.cast(dtype), ROW);
    }
}
