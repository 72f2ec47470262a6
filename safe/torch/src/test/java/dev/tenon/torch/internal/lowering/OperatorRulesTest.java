package dev.tenon.torch.internal.lowering;

import static dev.tenon.torch.internal.lowering.LoweredGraph.createRandom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.jetbrains.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares each rule with libtorch, on the result of a convolution and on that of a linear layer. */
@EnabledIf("dev.tenon.executor.Executor#isSupported")
class OperatorRulesTest {
    private static final Tensor INPUT = createRandom(1, 2, 12, 6, 10);
    private static final Tensor CHANNELS = createRandom(1, 12);
    private static final Tensor VARIANCES = Tensor.of(new float[] {1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 0.001f}, 12);

    private record Case(String name, BiFunction<Builder, Value, Value> body) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static List<Long> listOf(long... values) {
        return LongStream.of(values).boxed().toList();
    }

    /** The operator on the layer's result, which has the shape of {@link #INPUT}, and then {@code arguments}. */
    private static Case createCase(String operator, @Nullable Object... arguments) {
        return new Case(operator + " " + arguments.length, (build, x) -> {
            List<@Nullable Object> all = new ArrayList<>(Arrays.asList(arguments));
            all.addFirst(x);
            return build.node(Operator.named("aten::" + operator), all).output();
        });
    }

    static List<Case> listCases() {
        List<Case> cases = new ArrayList<>();
        for (String name :
                "neg abs exp sigmoid silu tanh erf square reciprocal rsqrt sqrt relu relu6 hardsigmoid hardswish gelu mish elu leaky_relu hardtanh sum mean squeeze sin"
                        .split(" ", -1)) {
            cases.add(createCase(name));
        }
        cases.addAll(List.of(
                createCase("gelu", "tanh"),
                createCase("pow.Tensor_Scalar", 3L),
                createCase("clamp", -0.5, null),
                createCase("add.Tensor", createRandom(1, 12, 1, 1), 2L),
                createCase("rsub.Scalar", 1.5, 2L),
                createCase("div.Tensor", createRandom(1, 10)),
                createCase("mul.Tensor", Tensor.scalar(0.3)),
                createCase("maximum", createRandom(1, 6, 1)),
                createCase("prelu", CHANNELS),
                createCase("glu", 1L),
                createCase("softmax.int", 1L),
                createCase("softmax.int", -1L),
                createCase("log_softmax.int", -1L),
                createCase("sum.dim_IntList", listOf(0, 2), true),
                createCase("mean.dim", listOf(-1, -2)),
                createCase("layer_norm", listOf(6, 10), createRandom(1, 6, 10), createRandom(2, 6, 10)),
                createCase("layer_norm", listOf(10)),
                createCase("rms_norm", listOf(10), createRandom(1, 10)),
                createCase("group_norm", 3L, CHANNELS, VARIANCES),
                createCase("instance_norm", CHANNELS, null, null, null, true, 0.1, 1e-5, false),
                createCase("batch_norm", CHANNELS, null, createRandom(2, 12), VARIANCES, false, 0.1, 1e-5, false),
                createCase("max_pool2d", listOf(3, 3), listOf(2, 2), listOf(1, 0), listOf(1, 1), true),
                createCase("avg_pool2d", listOf(3, 3), listOf(2, 1), listOf(1, 1), false, false),
                createCase("avg_pool2d", listOf(3, 2), listOf(1, 2), listOf(1, 1), false, true),
                createCase("avg_pool2d", listOf(4, 3), listOf(4, 3), listOf(0, 0), true, true),
                createCase("adaptive_avg_pool2d", listOf(3, 2)),
                createCase("adaptive_avg_pool2d", listOf(4, 3)),
                createCase("upsample_nearest2d.vec", null, List.of(2.0, 1.5)),
                createCase("upsample_nearest2d.vec", listOf(11, 7), null),
                createCase("upsample_bilinear2d.vec", listOf(13, 4), false, null),
                createCase("upsample_bilinear2d.vec", null, true, List.of(2.0, 2.0)),
                createCase("conv2d", createRandom(1, 18, 4, 3, 2), null, listOf(2, 1), listOf(2, 1), listOf(2, 3), 3L),
                createCase(
                        "conv2d.padding",
                        createRandom(1, 24, 1, 4, 2),
                        createRandom(1, 24),
                        listOf(1, 1),
                        "same",
                        listOf(1, 1),
                        12L),
                createCase("conv_transpose2d.input", createRandom(1, 12, 5, 2, 3), createRandom(1, 5), listOf(2, 3)),
                createCase("pad", listOf(1, 2, 0, 3), "constant", 0.5),
                createCase("roll", listOf(2, -3), listOf(1, 3)),
                createCase("repeat", listOf(2, 1, 2, 1, 3)),
                createCase("slice.Tensor", 1L, -9L, 100L, 4L),
                createCase("narrow", 3L, -4L, 3L),
                createCase("movedim.int", 0L, 2L),
                createCase("flatten.using_ints", 1L, 2L),
                createCase("unflatten.int", 1L, listOf(-1, 3)),
                createCase("index_select", 2L, Tensor.of(new long[] {5, 0, 5}, 3)),
                createCase("matmul", createRandom(1, 12, 10, 7))));
        return cases;
    }

    static List<Case> listCompositeCases() {
        return List.of(
                new Case("cat", (build, x) -> build.call("aten::cat", List.of(x, build.call("aten::relu", x)), 1L)),
                new Case(
                        "stack",
                        (build, x) ->
                                build.call("aten::stack", build.unpack(build.call("aten::chunk", x, 3L, 1L), 3), -2L)),
                new Case(
                        "where",
                        (build, x) ->
                                build.call("aten::where.ScalarOther", build.call("aten::gt.Scalar", x, 0.2), x, -7.0)),
                new Case(
                        "einsum",
                        (build, x) ->
                                build.call("aten::einsum", "bhqd,bhkd->bkhq", List.of(x, build.call("aten::tanh", x)))),
                new Case(
                        "causal attention",
                        (build, x) -> build.call("aten::scaled_dot_product_attention", x, x, x, null, 0.0, true)),
                new Case(
                        "conv1d",
                        (build, x) -> build.call(
                                "aten::conv1d",
                                build.call("aten::flatten.using_ints", x, 2L),
                                createRandom(1, 7, 12, 5),
                                null,
                                listOf(2),
                                listOf(3))),
                new Case(
                        "padded convolution",
                        (build, x) -> build.call(
                                "aten::conv2d",
                                build.call("aten::pad", x, listOf(0, 1, 2, 1)),
                                createRandom(1, 8, 12, 3, 3))),
                new Case(
                        "writes in place",
                        (build, x) -> build.call(
                                "aten::relu_", build.call("aten::add_.Tensor", build.call("aten::tanh", x), x))),
                new Case("a write to a function of the weights", (build, x) -> {
                    Value offsets = build.call("aten::neg", createRandom(1, 10));
                    return build.call("aten::add.Tensor", x, build.call("aten::add_.Scalar", offsets, 1.0));
                }),
                new Case("attention on weights alone", (build, x) -> {
                    Tensor tokens = createRandom(1, 1, 1, 10);
                    return build.call(
                            "aten::add.Tensor",
                            x,
                            build.call("aten::scaled_dot_product_attention", tokens, tokens, tokens));
                }),
                new Case("a long expression", (build, x) -> {
                    Value value = x;
                    for (long i = 1; i < 30; i++) {
                        value = build.call(
                                "aten::add.Tensor",
                                build.call("aten::tanh", value),
                                build.call("aten::mul.Tensor", x, createRandom(0.01 * i, 10)));
                    }
                    return value;
                }));
    }

    @ParameterizedTest
    @MethodSource({"listCases", "listCompositeCases"})
    void matchesLibtorch(Case testCase) {
        new LoweredGraph((build, x) -> testCase.body.apply(
                        build, build.call("aten::conv2d", x.getFirst(), createRandom(0.3, 12, 12, 1, 1))))
                .assertRunsOnExecutor("after a convolution", INPUT);
        new LoweredGraph((build, x) -> testCase.body.apply(build, applyLinear(build, x.getFirst())))
                .assertRunsOnExecutor("after a linear layer", INPUT);
    }

    @Test
    void aWriteThroughAViewIsLeftToLibtorch() {
        LoweredGraph graph = new LoweredGraph((build, x) -> {
            Value result = applyLinear(build, x.getFirst());
            build.call("aten::relu_", build.call("aten::select.int", result, 1L, 0L));
            return result;
        });
        assertThat(graph.assertMatchesLibtorch("write", INPUT)).contains("no prepared plan");
    }

    @Test
    void aResultWhoseShapeDependsOnValuesIsLeftToLibtorch() {
        LoweredGraph graph = new LoweredGraph((build, x) -> {
            Value result = applyLinear(build, x.getFirst());
            return build.call("aten::index.Tensor", result, List.of(build.call("aten::ge.Scalar", result, 0L)));
        });
        assertThat(graph.assertMatchesLibtorch("index", INPUT)).contains("no prepared plan");
    }

    private static Value applyLinear(Builder build, Value input) {
        return build.call("aten::linear", input, createRandom(0.3, 10, 10), createRandom(0.3, 10));
    }
}
