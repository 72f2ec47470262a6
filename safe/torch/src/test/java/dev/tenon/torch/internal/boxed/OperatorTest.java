package dev.tenon.torch.internal.boxed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class OperatorTest {
    private static final Tensor ROW = Tensor.of(new float[] {1, 2}, 1, 2);

    @Test
    void everyKindOfValueCrossesAndComesBack() {
        List<Object> items = Arrays.asList(
                null, true, Long.MIN_VALUE, -0.0, "é\0😀", new Boxed.Complex(1, -2), Boxed.Device.CPU, ROW);
        Boxed.Named named = new Boxed.Named(ROW, Arrays.asList(null, "C"));
        Boxed.Tuple pair = new Boxed.Tuple(List.of("key", 1L));

        assertThat(roundTrip(new Boxed.Tuple(items))).isEqualTo(new Boxed.Tuple(items));
        assertThat(roundTrip(named)).isEqualTo(named);
        assertThat(roundTrip(new Boxed.ListOf(TorchType.INT, List.of(1L, 2L))))
                .isEqualTo(new Boxed.ListOf(TorchType.ANY, List.of(1L, 2L)));
        assertThat(roundTrip(new Boxed.Dict(TorchType.STRING, TorchType.INT, List.of(pair))))
                .isEqualTo(new Boxed.Dict(TorchType.ANY, TorchType.ANY, List.of(pair)));
    }

    @Test
    void readsSchemasFromLibtorch() {
        Schema schema = Operator.named("aten::sum.dim_IntList").schema();

        assertThat(schema.arguments()).extracting(Argument::name).containsExactly("self", "dim", "keepdim", "dtype");
        assertThat(schema.arguments().get(1).type()).hasToString("int[]?");
        assertThat(schema.arguments().get(1).size()).isEqualTo(1);
        assertThat(schema.arguments().get(2).defaultValue()).isEqualTo(false);
        assertThat(schema.arguments().get(3).realType()).isEqualTo("ScalarType?");
        assertThat(schema.arguments().get(3).keywordOnly()).isTrue();
        assertThat(Operator.named("aten::relu_").schema().arguments().get(0).written())
                .isTrue();
        assertThat(Operator.find("aten::no_such_thing")).isNull();
        assertThat(Operator.allNames()).contains("aten::add", "prim::dtype");
    }

    @Test
    void fillsDefaultsAndTypesLists() {
        assertThat(Operator.named("aten::cat").get(List.of(ROW, ROW)))
                .isEqualTo(Tensor.of(new float[] {1, 2, 1, 2}, 2, 2));
    }

    @Test
    void namesClashOnlyWhileTheModeIsOn() {
        List<Object> clashing =
                List.of(new Boxed.Named(ROW, List.of("N", "C")), new Boxed.Named(ROW, List.of("N", "H")));
        Operator add = Operator.named("aten::add.Tensor");

        assertThatThrownBy(() -> add.call(clashing, true, 1)).hasMessageContaining("do not match");
        assertThat(add.call(clashing, false, 1)).containsExactly(Tensor.of(new float[] {2, 4}, 1, 2));
    }

    @Test
    void aCompositeOperatorTakesNamedTensors() {
        List<String> names = List.of("N", "C");

        assertThat(Operator.named("aten::square").call(List.of(new Boxed.Named(ROW, names)), true, 1))
                .containsExactly(new Boxed.Named(Tensor.of(new float[] {1, 4}, 1, 2), names));
    }

    @Test
    void aFailureHasItsCauseAndNoFrames() {
        assertThatThrownBy(() -> Operator.named("aten::mm").get(ROW, ROW))
                .isInstanceOf(TenonException.class)
                .hasMessage("mat1 and mat2 shapes cannot be multiplied (1x2 and 1x2)");
    }

    @Test
    void refusesAResultThatNoArrayHoldsBeforeCopyingIt() {
        assertThatThrownBy(() -> Operator.named("aten::expand").get(ROW, List.of(1L << 40, 2L)))
                .isInstanceOfSatisfying(
                        TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.RESOURCE_EXHAUSTED));
    }

    @Test
    void allocatedBytesCanBeFilledAndViewedAsAnotherType() {
        try (Handles handles = new Handles()) {
            Handle bytes = handles.add(Handle.allocate(8));
            bytes.bytes(0, 8).putFloat(1).putFloat(2);

            Handle floats = handles.run("aten::view.dtype", bytes, ScalarTypes.code(DType.FLOAT32));

            assertThat(floats.read()).isEqualTo(ROW.reshape(2));
            assertThat(floats.storageAddress()).isEqualTo(bytes.storageAddress());
            assertThat(floats.isStrided()).isTrue();
        }
    }

    private static Object roundTrip(Object value) {
        try (Handle handle = Handle.of(value)) {
            return handle.read();
        }
    }
}
