package dev.tenon.torch.internal.rewrite;

import static dev.tenon.torch.internal.rewrite.Rewritten.random;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HalfPrecisionTest {
    private static final long WIDTH = 256;
    private static final String PASS = "half-precision layers in float32";
    private static final long FLOAT32 = ScalarTypes.code(DType.FLOAT32);

    private static Value applyLayer(Builder build, Value input, DType dtype) {
        Value weight = build.call("aten::div.Scalar", random(WIDTH, WIDTH).cast(dtype), 16.0);
        return build.call("aten::linear", input, weight, random(WIDTH).cast(dtype));
    }

    @ParameterizedTest
    @CsvSource({"BFLOAT16, 0.08", "FLOAT16, 0.01"})
    void aTransformerBlockKeepsItsDtypeAndItsValuesWithinRounding(DType dtype, double tolerance) {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value hidden = b.call("aten::add.Tensor", applyLayer(b, x.get(0), dtype), x.get(0));
            Value wide = b.call("aten::to.dtype", hidden, FLOAT32);
            Value power = b.call("aten::mean.dim", b.call("aten::square", wide), List.of(-1L), true);
            Value scaled = b.call("aten::mul.Tensor", wide, b.call("aten::rsqrt", power));
            Value normal = b.call("aten::to.dtype", scaled, b.call("prim::dtype", hidden));
            List<Value> halves = b.unpack(b.call("aten::chunk", normal, 2L, -1L), 2);
            Value attended = b.call("aten::scaled_dot_product_attention", halves.get(0), halves.get(1), halves.get(1));
            Value joined = b.call("aten::cat", List.of(attended, halves.get(0)), -1L);
            return b.call("aten::silu_", applyLayer(b, joined, dtype));
        })) {
            graph.made(PASS + ": 3", "prepacked linear layers: 2")
                    .agreesWithin(tolerance, random(2, 5, WIDTH).cast(dtype))
                    .agreesWithin(
                            tolerance,
                            Rewritten.starting(Float.NaN, 2, 5, WIDTH).cast(dtype));
        }
    }

    @Test
    void anOperandOfUnknownDtypeStillPromotesTheResult() {
        try (Rewritten graph = new Rewritten(
                2, (b, x) -> b.call("aten::mul.Tensor", applyLayer(b, x.get(0), DType.FLOAT16), x.get(1)))) {
            Tensor input = random(2, WIDTH).cast(DType.FLOAT16);
            graph.made(PASS + ": 1").agreesWithin(0.01, input, input).agreesWithin(0.01, input, random(2, WIDTH));
        }
    }

    @Test
    void positionsAreRoundedAsInTheSavedGraph() {
        try (Rewritten graph = new Rewritten(2, (b, x) -> {
            Value positions = b.call("aten::to.dtype", x.get(1), ScalarTypes.code(DType.BFLOAT16));
            return b.call("aten::add.Tensor", applyLayer(b, x.get(0), DType.BFLOAT16), b.call("aten::sin", positions));
        })) {
            graph.made(PASS + ": 1")
                    .agreesWithin(0.05, random(2, WIDTH).cast(DType.BFLOAT16), Tensor.of(new long[] {1001}));
        }
    }

    @Test
    void aWriteThroughAnUnknownViewKeepsTheGraphInHalfPrecision() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value result = applyLayer(b, x.get(0), DType.BFLOAT16);
            b.call("aten::zero_", b.call("aten::diagonal", result));
            return result;
        })) {
            graph.leftOut(PASS).agreesOn(random(2, WIDTH).cast(DType.BFLOAT16));
        }
    }
}
