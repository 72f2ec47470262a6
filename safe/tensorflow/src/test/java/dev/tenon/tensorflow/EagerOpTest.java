package dev.tenon.tensorflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EagerOpTest {
    private static final JsonObject OPS = Fixtures.json("eager/ops.json");
    private static final Tensor X = Tensor.of(new float[] {1, 2});

    @AutoClose
    private final EagerContext context = EagerContext.open();

    @AutoClose
    private final EagerScope scope = context.scope();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void opsGiveWhatPythonGives(boolean async) {
        try (ContextOptions options = ContextOptions.create().async(async);
                EagerContext configured = EagerContext.open(options);
                EagerScope ops = configured.scope()) {
            configured.addFunctions(Fixtures.bytes("eager/functions.pb"));
            Fixtures.items(OPS.get("calls")).forEach(call -> check(ops, call.getAsJsonObject()));
        }
    }

    @Test
    void takesTensorsAndShapesAsAttributes() {
        EagerTensor constant = scope.op("Const")
                .attribute("dtype", DType.FLOAT32)
                .attribute("value", X)
                .run();
        EagerOp anyShape = scope.op("EnsureShape").input(constant).attribute("shape", new AttrValue.ShapeValue(null));

        assertThat(anyShape.run().toTensor()).isEqualTo(X);
        assertThat(anyShape.attribute("shape", new long[] {-1}).run().shape()).containsExactly(2);
    }

    @Test
    void anOnlyListTakesTheInputsThatAreLeft() {
        assertThat(context.run("ConcatV2", X, X, X, Tensor.scalar(0)).toFloatArray())
                .containsExactly(1, 2, 1, 2, 1, 2);
        assertThat(context.run("ConcatV2", X, X, Tensor.scalar(0)).toFloatArray())
                .containsExactly(1, 2, 1, 2);
    }

    @Test
    void anOpNeverWritesOverAnInputThatIsStillHeld() {
        Tensor large = Tensor.zeros(DType.FLOAT32, 5000);
        EagerTensor first = scope.run("Exp", scope.constant(large));
        scope.run("Neg", first);

        assertThat(first.toTensor().toFloatArray()).containsOnly(1);
        assertThat(context.run("Exp", large).toFloatArray()).containsOnly(1);
        assertThat(large.toFloatArray()).containsOnly(0);
    }

    @Test
    void anUnknownNameGetsTheNearestValidOnes() {
        refused(() -> scope.op("matmull"), "'matmull'", "nearest are [MatMul");
        refused(() -> scope.op("MatMul").attribute("transposeA", true), "did you mean 'transpose_a'", "transpose_b");
        refused(() -> scope.op("Cast").attribute("DstT", "flaot32"), "did you mean 'float32'");
    }

    @Test
    void wrongInputsAreRefusedByName() {
        refused(() -> context.run("AddV2", X), "[x, y]", "got 1");
        refused(() -> context.run("AddV2", X, X, X), "[x, y]", "got 3");
        refused(() -> context.run("AddV2", X, Tensor.scalar(1)), "'y'", "float32", "int32");
        refused(() -> context.run("AddV2", X, null), "null");
        refused(() -> context.run("StringUpper", X), "'input' takes string", "float32");
        refused(() -> context.run("Sqrt", Tensor.scalar(true)), "'T' must be one of", "bool");
        refused(() -> context.run("AddN"), "'N' must be at least 1");
        refused(() -> context.run("Unique", X), "2 outputs", "runAll");
    }

    @Test
    void wrongAttributesAreRefusedByName() {
        refused(() -> context.run("Cast", X), "'DstT'", "must be set");
        refused(() -> scope.op("LeakyRelu").attribute("alpha", "high"), "'alpha'", "a number");
        refused(() -> scope.op("Split").attribute("num_split", 1.5), "an integer");
        refused(() -> scope.op("Unpack").input(X).attribute("num", 1L << 40).runAll(), "'num'", "1000000");
        for (long[] shape : new long[][] {{-2}, {1L << 40, 1L << 40}, new long[300]}) {
            refused(() -> scope.op("EnsureShape").attribute("shape", shape), "'shape'");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Abort", "Assign", "Switch", "_Recv", "AddV2\0"})
    void opsThatWouldEndOrHangTheProcessAreRefused(String op) {
        refused(() -> scope.op(op), op.strip().replace("\0", ""));
    }

    @Test
    void inputsThatWouldAbortAKernelAreRefused() {
        Tensor filter = Tensor.zeros(DType.FLOAT32, 1, 1, 1, 1);
        Function<Tensor, EagerOp> convolve = image -> scope.op("Conv2D")
                .input(scope.constant(image))
                .input(filter)
                .attribute("strides", List.of(1, 1, 1, 1))
                .attribute("padding", "SAME");

        refused(convolve.apply(X)::run, "Conv2D: Shape must be rank 4 but is rank 1; ", "[[2], [1, 1, 1, 1]]");
        refused(() -> context.run("RFFT", X, Tensor.of(new int[] {0})), "fft_length");
        refused(() -> context.run("FakeQuantWithMinMaxVarsPerChannel", Tensor.scalar(1f), X, X), "rank");
        refused(() -> context.run("TensorScatterUpdate", X, Tensor.zeros(DType.INT32, 2, 2, 1), X), "ranks");
        refused(
                () -> context.run("Transpose", Tensor.zeros(DType.FLOAT32, 2, 3), Tensor.of(new int[] {-1, -2})),
                "perm");
        refused(
                scope.op("Conv2DBackpropInput")
                        .input(Tensor.of(new int[] {1, 3, 3, 1}))
                        .input(filter)
                        .input(Tensor.zeros(DType.FLOAT32, 1, 4, 4, 1))
                        .attribute("strides", List.of(1, 1, 1, 1))
                        .attribute("padding", "VALID")::run,
                "the last input must have the shape [1, 3, 3, 1]");
        Tensor box = Tensor.of(new float[] {1e38f, 0, -1e38f, 1}, 1, 4);
        refused(
                () -> context.run(
                        "CropAndResize",
                        Tensor.zeros(DType.FLOAT32, 1, 9, 9, 1),
                        box,
                        Tensor.of(new int[1]),
                        Tensor.of(new int[] {2, 2})),
                "a box's corner");
        assertThat(convolve.apply(filter).run().toTensor()).isEqualTo(filter);
    }

    @Test
    void aKernelsFailureNamesTheOpAndTheCause() {
        assertThatThrownBy(() -> context.run("AddV2", X, Tensor.of(new float[3])))
                .isInstanceOf(TenonException.class)
                .hasMessageStartingWith("AddV2: Incompatible shapes: [2] vs. [3]");
        assertThatThrownBy(() -> scope.op("Neg").input(X).device("GPU:7").run()).isInstanceOf(TenonException.class);
        assertThat(context.run("Neg", X).toFloatArray()).containsExactly(-1, -2);
    }

    @Test
    void aValueThatOnlyOpsCanUseStaysNative() {
        EagerTensor list = scope.run("TensorListFromTensor", scope.constant(X), scope.constant(Tensor.of(new int[0])));

        assertThat(list.elementType().name()).isEqualTo("variant");
        assertThatThrownBy(list::toTensor).isInstanceOf(TenonException.class).hasMessageContaining("variant");
        assertThat(scope.run("TensorListLength", list).toTensor()).isEqualTo(Tensor.scalar(2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTimeOutStopsAnEndlessFunction(boolean async) {
        try (ContextOptions options = ContextOptions.create().async(async);
                EagerContext configured = EagerContext.open(options);
                EagerScope ops = configured.scope()) {
            configured.addFunctions(Fixtures.bytes("eager/functions.pb"));
            String countTo = OPS.get("count_to").getAsString();
            EagerOp endless =
                    ops.op(countTo).input(Tensor.scalar(Long.MAX_VALUE)).timeout(Duration.ofMillis(50));

            assertThatThrownBy(endless::run)
                    .isInstanceOfSatisfying(
                            TenonException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED));
            EagerOp brief = ops.op(countTo).input(Tensor.scalar(5L)).timeout(Duration.ofHours(1));
            assertThat(brief.run().toTensor()).isEqualTo(Tensor.scalar(5L));
        }
    }

    static void refused(Runnable mistake, String... parts) {
        assertThatThrownBy(mistake::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(parts);
    }

    private static void check(EagerScope scope, JsonObject call) {
        EagerOp op = scope.op(call.get("op").getAsString());
        for (JsonElement input : call.getAsJsonArray("inputs")) {
            if (input.isJsonArray()) {
                op.inputList(Fixtures.items(input)
                        .map(Fixtures::tensor)
                        .map(scope::constant)
                        .toList());
            } else {
                op.input(Fixtures.tensor(input));
            }
        }
        call.getAsJsonObject("attributes").asMap().forEach((name, value) -> op.attribute(name, plain(value)));

        assertThat(op.runAll().stream().map(EagerTensor::toTensor))
                .as("%s", call.get("op"))
                .containsExactlyElementsOf(Fixtures.items(call.get("outputs"))
                        .map(Fixtures::tensor)
                        .toList());
    }

    private static Object plain(JsonElement json) {
        if (json.isJsonArray()) {
            return Fixtures.items(json).map(EagerOpTest::plain).toList();
        }
        JsonPrimitive value = json.getAsJsonPrimitive();
        if (value.isNumber()) {
            return value.getAsString().contains(".") ? (Object) value.getAsDouble() : (Object) value.getAsLong();
        }
        return value.isBoolean() ? value.getAsBoolean() : value.getAsString();
    }
}
