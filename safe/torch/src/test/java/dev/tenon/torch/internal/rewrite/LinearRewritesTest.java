package dev.tenon.torch.internal.rewrite;

import static dev.tenon.torch.internal.rewrite.Rewritten.random;
import static dev.tenon.torch.internal.rewrite.Rewritten.starting;

import dev.tenon.DType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinearRewritesTest {
    /** With 600 outputs, a layer this wide is too large to keep a plain matrix. */
    private static final long WIDE = 500;

    private static Value layer(Builder build, Value input, long inputs, long outputs) {
        return build.call("aten::linear", input, random(outputs, inputs), random(outputs));
    }

    @ParameterizedTest
    @CsvSource({"7, 1, true", "64, 40, false", "500, 200, true", "500, 600, true", "500, 600, false"})
    void aPrepackedLayerTakesEveryShapeAndFailsAsThePlainOneDoes(long inputs, long outputs, boolean biased) {
        try (Rewritten graph = new Rewritten(
                1,
                (b, x) -> b.call("aten::linear", x.get(0), random(outputs, inputs), biased ? random(outputs) : null))) {
            graph.made("prepacked linear layers: 1")
                    .agreesOn(random(inputs))
                    .agreesOn(random(1, inputs))
                    .agreesOn(random(0, inputs))
                    .agreesOn(random(3, inputs))
                    .agreesOn(random(1, 1, inputs))
                    .agreesOn(random(20, 30, inputs))
                    .failsAlikeOn(random(1, inputs + 1))
                    .failsAlikeOn(random(600, inputs - 1))
                    .failsAlikeOn(random(600, inputs).cast(DType.FLOAT64))
                    .failsAlikeOn(random(600, inputs).cast(DType.BFLOAT16))
                    .bothFailOn(random(1, inputs).cast(DType.INT64))
                    .bothFailOn(random());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "gelu, true", "silu_, true", "tanh, true", "sigmoid, true", "hardswish, true", "leaky_relu, true",
        "relu, false", "relu6, false", "hardtanh, false", "hardsigmoid, false", "elu, false", "mish, false"
    })
    void anActivationIsFusedOnlyIfItKeepsNaN(String name, boolean fused) {
        try (Rewritten graph = new Rewritten(1, (b, x) -> b.call("aten::" + name, layer(b, x.get(0), WIDE, 600)))) {
            (fused ? graph.made("fused activations and residuals: 1") : graph.leftOut("fused"))
                    .agreesOn(random(4, WIDE))
                    .agreesOn(random(0, WIDE))
                    .agreesOn(starting(Float.NaN, 4, WIDE));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"aten::add.Tensor", "aten::add_.Tensor"})
    void aResidualIsFusedWhenItHasTheResultsShape(String sum) {
        try (Rewritten graph = new Rewritten(2, (b, x) -> b.call(sum, layer(b, x.get(0), WIDE, 600), x.get(1)))) {
            graph.made("fused activations and residuals: 1")
                    .agreesOn(random(2, 3, WIDE), random(2, 3, 600))
                    .agreesOn(random(WIDE), random(600))
                    .agreesOn(random(2, 3, WIDE), random(3, 1))
                    .agreesOn(random(2, WIDE), random(2, 600).cast(DType.FLOAT64))
                    .failsAlikeOn(random(2, WIDE), random(3, 600));
        }
    }

    @Test
    void aSumKeepsTheStridesOfATransposedResidual() {
        try (Rewritten graph = new Rewritten(2, (b, x) -> {
            Value residual = b.call("aten::t", x.get(1));
            Value sum = b.call("aten::add.Tensor", residual, layer(b, x.get(0), WIDE, 600));
            return b.call("aten::view", b.call("aten::t", sum), List.of(-1L));
        })) {
            graph.made("fused activations and residuals: 1").agreesOn(random(3, WIDE), random(600, 3));
        }
    }

    @Test
    void aResidualThatIsWrittenInBetweenIsNotFused() {
        try (Rewritten graph = new Rewritten(2, (b, x) -> {
            Value result = layer(b, x.get(0), WIDE, 600);
            b.call("aten::mul_.Scalar", x.get(1), 3.0);
            return b.call("aten::add.Tensor", result, x.get(1));
        })) {
            graph.leftOut("fused").agreesOn(random(2, WIDE), random(2, 600));
        }
    }

    @Test
    void aResultThatIsReadTwiceIsNotOverwritten() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value result = layer(b, x.get(0), 8, 8);
            return b.call("aten::mul.Tensor", b.call("aten::relu", result), b.call("aten::sigmoid", result));
        })) {
            graph.leftOut("activations in place").leftOut("fused").agreesOn(random(2, 8));
        }
    }

    @Test
    void aChainPassesOneRowAsAVector() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value hidden = b.call("aten::dropout", b.call("aten::relu", layer(b, x.get(0), 8, WIDE)), 0.5, false);
            return layer(b, b.call("aten::tanh", layer(b, hidden, WIDE, 600)), 600, 2);
        })) {
            graph.made("single rows as vectors: 1", "dropped no-ops: 1", "activations in place: 1")
                    .agreesOn(random(1, 8))
                    .agreesOn(random(8))
                    .agreesOn(random(5, 8))
                    .agreesOn(starting(Float.NaN, 1, 8));
        }
    }

    @Test
    void whatIsWrittenThroughAnUndeclaredViewIsNotFolded() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value zeros = b.call("aten::type_as", b.call("aten::zeros", List.of(3L)), x.get(0));
            return b.call("aten::add_.Tensor", zeros, x.get(0));
        })) {
            graph.agreesOn(random(3)).agreesOn(random(3));
        }
    }

    @Test
    void productsWithFoldedConstantsBecomeLinearLayers() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value first = b.call("aten::addmm", random(6), x.get(0), b.call("aten::t", random(6, 4)));
            Value scaled = b.call("aten::addmm", random(6), first, random(6, 6), 0.5, 2.0);
            return b.call("aten::matmul", b.call("aten::mm", scaled, random(6, 5)), random(5, 3));
        })) {
            graph.made("folded constants: 1", "products as linear layers: 3")
                    .agreesOn(random(1, 4))
                    .agreesOn(random(9, 4))
                    .bothFailOn(random(2, 3, 4));
        }
    }
}
