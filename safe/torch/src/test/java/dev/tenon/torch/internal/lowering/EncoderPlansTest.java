package dev.tenon.torch.internal.lowering;

import static dev.tenon.torch.internal.lowering.LoweredGraph.createRandom;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.DType;
import dev.tenon.LoadOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.Tolerance;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The executor's passes on a small text encoder, with each way to mask and to pool. */
@EnabledIf("dev.tenon.executor.Executor#isSupported")
class EncoderPlansTest {
    private static final long WIDTH = 64;
    private static final int LENGTH = 9;
    private static final Tensor TABLE = createRandom(1, 20, WIDTH);
    /** Padding on the right, on the left, in the middle and nowhere. */
    private static final Tensor MASK = parseMask("111100000", "000001111", "110001100", "111111111");

    private enum Masking {
        BOOL,
        ADDED_MINIMUM,
        ADDED_SMALL,
        FILLED_WITH_INFINITY
    }

    private enum Pooling {
        MEAN,
        FIRST_TOKEN,
        NONE
    }

    @ParameterizedTest
    @EnumSource(Masking.class)
    void skippingTokensKeepsEveryOutput(Masking masking) {
        for (Pooling pooling : Pooling.values()) {
            LoweredGraph encoder = createEncoder(TABLE, masking, pooling);
            assertThat(encoder.assertRunsOnExecutor(pooling.name(), createIds(MASK), MASK))
                    .contains("skipped unused tokens: " + (pooling == Pooling.MEAN ? 3 : 2));
            Tensor empty = parseMask("000000000", "110000000");
            encoder.assertRunsOnExecutor(pooling + " of an empty text", createIds(empty), empty);
        }
    }

    @ParameterizedTest
    @EnumSource(Masking.class)
    void anInfinityInAPaddedTokenStillReachesTheOutput(Masking masking) {
        float[] table = TABLE.toFloatArray();
        table[0] = Float.POSITIVE_INFINITY;
        LoweredGraph encoder = createEncoder(Tensor.of(table, TABLE.shape()), masking, Pooling.MEAN);
        encoder.assertRunsOnExecutor("infinity", createIds(MASK), MASK);
        float[] output = encoder.run(LoadOptions.defaults(), createIds(MASK), MASK)
                .output()
                .toFloatArray();
        assertThat(output[0]).isNaN();
        assertThat(output[output.length - 1]).isFinite();
    }

    @Test
    void eachPassCanBeSwitchedOffWithoutChangingTheResult() {
        LoweredGraph encoder = createEncoder(TABLE, Masking.BOOL, Pooling.MEAN);
        LoweredGraph.Run all = encoder.run(LoadOptions.defaults(), createIds(MASK), MASK);
        for (String pass : List.of("prepared plans", "executor epilogues", "skipped unused tokens")) {
            LoweredGraph.Run without = encoder.runWithout(pass, createIds(MASK), MASK);
            assertThat(all.rewrites()).contains(pass);
            assertThat(without.rewrites()).doesNotContain(pass);
            assertThat(Tolerance.ROUNDING.holds(without.output(), all.output()))
                    .as(pass)
                    .isTrue();
        }
    }

    @Test
    void int8StaysCloseToFloat32() {
        LoweredGraph encoder = createEncoder(TABLE, Masking.BOOL, Pooling.MEAN);
        double[] expected = encoder.run(LoadOptions.defaults().withRewrites(false), createIds(MASK), MASK)
                .output()
                .toDoubleArray();
        LoweredGraph.Run quantized = encoder.run(LoadOptions.defaults().withInt8(true), createIds(MASK), MASK);
        double[] actual = quantized.output().toDoubleArray();
        assertThat(quantized.rewrites()).contains("int8 linear layers: 10");
        assertThat(dot(actual, expected) / Math.sqrt(dot(actual, actual) * dot(expected, expected)))
                .isBetween(0.999, 1 - 1e-9);
    }

    @Test
    void anIdOutsideTheTableGivesLibtorchsErrorEvenInThePadding() {
        long[] ids = createIds(MASK).toLongArray();
        ids[LENGTH - 1] = 20;
        assertThatThrownBy(() -> createEncoder(TABLE, Masking.BOOL, Pooling.MEAN)
                        .run(LoadOptions.defaults(), Tensor.of(ids, MASK.shape()), MASK))
                .isInstanceOf(TenonException.class)
                .hasMessageContaining("out of range");
    }

    private static LoweredGraph createEncoder(Tensor table, Masking masking, Pooling pooling) {
        return new LoweredGraph((build, inputs) -> {
            Value mask = build.call("aten::to.dtype", inputs.get(1), ScalarTypes.code(DType.FLOAT32));
            Value tokens = build.call("aten::embedding", table, inputs.get(0));
            for (int layer = 0; layer < 2; layer++) {
                Value attended = attend(
                        build, tokens, build.call("aten::view", mask, List.of(-1L, 1L, 1L, (long) LENGTH)), masking);
                tokens = build.call(
                        "aten::layer_norm",
                        build.call("aten::add.Tensor", tokens, applyLinear(build, attended, 4)),
                        List.of(WIDTH));
                tokens =
                        build.call("aten::add.Tensor", tokens, build.call("aten::gelu", applyLinear(build, tokens, 5)));
            }
            return switch (pooling) {
                case MEAN ->
                    build.call(
                            "aten::sum.dim_IntList",
                            build.call("aten::mul.Tensor", tokens, build.call("aten::unsqueeze", mask, -1L)),
                            List.of(1L));
                case FIRST_TOKEN -> build.call("aten::select.int", tokens, 1L, 0L);
                case NONE -> tokens;
            };
        });
    }

    private static Value attend(Builder build, Value tokens, Value mask, Masking masking) {
        List<Value> heads = IntStream.rangeClosed(1, 3)
                .mapToObj(i -> build.call("aten::unflatten.int", applyLinear(build, tokens, i), -1L, List.of(2L, -1L)))
                .map(split -> build.call("aten::transpose.int", split, 1L, 2L))
                .toList();
        Value mixed;
        if (masking == Masking.BOOL) {
            mixed = build.call(
                    "aten::scaled_dot_product_attention",
                    heads.get(0),
                    heads.get(1),
                    heads.get(2),
                    build.call("aten::ne.Scalar", mask, 0L));
        } else {
            Value scores = build.call(
                    "aten::div.Scalar",
                    build.call("aten::matmul", heads.get(0), build.call("aten::transpose.int", heads.get(1), -1L, -2L)),
                    6.0);
            double penalty = masking == Masking.ADDED_SMALL ? -3 : -Float.MAX_VALUE;
            Value masked = masking == Masking.FILLED_WITH_INFINITY
                    ? build.call(
                            "aten::masked_fill.Scalar",
                            scores,
                            build.call("aten::eq.Scalar", mask, 0L),
                            Double.NEGATIVE_INFINITY)
                    : build.call(
                            "aten::add.Tensor",
                            scores,
                            build.call("aten::mul.Scalar", build.call("aten::rsub.Scalar", mask, 1L), penalty));
            mixed = build.call("aten::matmul", build.call("aten::softmax.int", masked, -1L), heads.get(2));
        }
        return build.call("aten::flatten.using_ints", build.call("aten::transpose.int", mixed, 1L, 2L), 2L);
    }

    private static Value applyLinear(Builder build, Value input, int seed) {
        return build.call(
                "aten::linear", input, createRandom(0.1 + seed * 0.001, WIDTH, WIDTH), createRandom(0.1, WIDTH));
    }

    private static Tensor parseMask(String... rows) {
        return Tensor.of(
                String.join("", rows).chars().mapToLong(digit -> digit - '0').toArray(), rows.length, LENGTH);
    }

    /** The padding has the id 0. */
    private static Tensor createIds(Tensor mask) {
        long[] visible = mask.toLongArray();
        return Tensor.of(
                IntStream.range(0, visible.length)
                        .mapToLong(i -> visible[i] * (1 + i * 7 % 19))
                        .toArray(),
                mask.shape());
    }

    private static double dot(double[] left, double[] right) {
        return IntStream.range(0, left.length)
                .mapToDouble(i -> left[i] * right[i])
                .sum();
    }
}
