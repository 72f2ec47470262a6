package dev.tenon.torch.internal.rewrite;

import static dev.tenon.torch.internal.rewrite.Rewritten.random;
import static dev.tenon.torch.internal.rewrite.Rewritten.starting;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConvolutionRewritesTest {
    private static final long CHANNELS = 8;

    private static Value convolve(Builder build, Value input) {
        return build.call("aten::conv2d", input, random(4, CHANNELS, 3, 3), random(4));
    }

    private static Value normalise(Builder build, Value input, long channels, Object variance, double epsilon) {
        Tensor values = random(channels);
        return build.call("aten::batch_norm", input, values, null, values, variance, false, 0.1, epsilon, false);
    }

    private static long[] shape(int axes, long extent, long... leading) {
        return LongStream.concat(
                        LongStream.of(leading),
                        LongStream.generate(() -> extent).limit(axes))
                .toArray();
    }

    @ParameterizedTest
    @CsvSource({
        // axes, filters, taps, stride, padding, dilation, groups
        "2, 16, 3, 1, 1, 1, 1",
        "2, 48, 3, 2, 0, 2, 1",
        "2,  8, 5, 2, 2, 1, 8",
        "2, 16, 3, 1, 1, 1, 2",
        "2, 20, 1, 1, 0, 1, 1",
        "2, 20, 1, 2, 0, 1, 1",
        "2, 20, 1, 1, 1, 1, 1",
        "1, 16, 3, 2, 1, 1, 1",
        "1,  8, 3, 1, 2, 2, 8",
        "1, 24, 1, 3, 0, 1, 1"
    })
    void convolutionNormResidualAndActivationAgree(
            int axes, long filters, long taps, long stride, long padding, long dilation, long groups) {
        long extent = (11 + 2 * padding - dilation * (taps - 1) - 1) / stride + 1;
        try (Rewritten graph = new Rewritten(2, Map.of(0, axes + 2), (b, x) -> {
            Value convolved = b.call(
                    "aten::conv" + axes + "d",
                    x.get(0),
                    random(shape(axes, taps, filters, CHANNELS / groups)),
                    axes == 1 ? random(filters) : null,
                    Collections.nCopies(axes, stride),
                    Collections.nCopies(axes, padding),
                    Collections.nCopies(axes, dilation),
                    groups);
            Value normal = normalise(b, convolved, filters, b.call("aten::exp", random(filters)), 1e-5);
            return b.call("aten::relu", b.call("aten::add.Tensor", normal, x.get(1)));
        })) {
            Tensor residual = random(shape(axes, extent, 2, filters));
            graph.made("folded batch norm: 1", "prepacked convolutions: 1", "fused activations and residuals: 1")
                    .agreesOn(random(shape(axes, 11, 2, CHANNELS)), residual)
                    .agreesOn(starting(Float.NaN, shape(axes, 11, 2, CHANNELS)), residual)
                    .agreesOn(random(shape(axes, 14, 1, CHANNELS)), random(1))
                    .agreesOn(random(shape(axes, 11, 0, CHANNELS)), random(1))
                    .failsAlikeOn(random(shape(axes, 11, 2, CHANNELS + 1)), residual)
                    .bothFailOn(random(shape(axes, 11, 2, CHANNELS)).cast(DType.FLOAT64), residual);
        }
    }

    @Test
    void anImageWithoutABatchAxisOrSmallerThanTheFilterIsTreatedAsBefore() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> b.call("aten::silu", convolve(b, x.get(0))))) {
            graph.made("fused activations and residuals: 1")
                    .agreesOn(random(1, CHANNELS, 6, 7))
                    .agreesOn(random(CHANNELS, 6, 7))
                    .bothFailOn(random(1, CHANNELS, 2, 2))
                    .bothFailOn(random(1, CHANNELS, 0, 5));
        }
    }

    @Test
    void samePaddingIsPrepackedOnlyWhereItIsSymmetric() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value odd =
                    b.call("aten::conv2d.padding", x.get(0), random(4, CHANNELS, 3, 5), null, List.of(1L, 1L), "same");
            return b.call("aten::conv2d.padding", odd, random(4, 4, 2, 2), null, List.of(1L, 1L), "same");
        })) {
            graph.made("prepacked convolutions: 1").agreesOn(random(1, CHANNELS, 6, 7));
        }
    }

    @Test
    void aViewOfAChannelsLastResultStillFlattensIt() {
        try (Rewritten graph =
                new Rewritten(1, (b, x) -> b.call("aten::view", convolve(b, x.get(0)), List.of(2L, -1L)))) {
            graph.made("prepacked convolutions: 1").agreesOn(random(2, CHANNELS, 5, 5));
        }
    }

    @Test
    void aLowLevelKernelStillGetsTheLayoutThatItCountsOn() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value result = b.call("aten::conv1d", x.get(0), random(4, CHANNELS, 3));
            return b.call("aten::native_group_norm", result, null, null, 2L, 4L, 5L, 2L, 1e-5);
        })) {
            graph.made("prepacked convolutions: 1").agreesOn(random(2, CHANNELS, 7));
        }
    }

    @Test
    void aWriteThroughAViewReachesItsBase() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value result = convolve(b, x.get(0));
            b.call("aten::zero_", b.call("aten::narrow", b.call("aten::view", result, List.of(-1L)), 0L, 0L, 5L));
            return result;
        })) {
            graph.made("prepacked convolutions: 1").agreesOn(random(2, CHANNELS, 5, 5));
        }
    }

    @Test
    void aWriteThroughASliceWorksInAnyLayout() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value result = convolve(b, x.get(0));
            b.call("aten::zero_", b.call("aten::select.int", result, 1L, 2L));
            return result;
        })) {
            graph.made("prepacked convolutions: 1").agreesOn(random(2, CHANNELS, 5, 5));
        }
    }

    @Test
    void anOperatorThatReadsStridesGetsTheSavedOnes() {
        try (Rewritten graph = new Rewritten(
                1, (b, x) -> b.call("aten::as_strided", convolve(b, x.get(0)), List.of(6L), List.of(2L)))) {
            graph.made("prepacked convolutions: 1").agreesOn(random(2, CHANNELS, 5, 5));
        }
    }

    @Test
    void aConvolutionStaysAsSavedIfAnObserverMayExpectChannelsLast() {
        try (Rewritten graph = new Rewritten(1, (b, x) -> {
            Value result = convolve(b, b.call("aten::permute", x.get(0), List.of(0L, 3L, 1L, 2L)));
            return b.call("aten::upsample_nearest2d.vec", result, null, List.of(2.01, 2.01));
        })) {
            graph.leftOut("prepacked").agreesOn(random(1, 42, 42, CHANNELS));
        }
    }

    @Test
    void aNormIsNotFoldedIfTheInputMayLackABatchAxis() {
        try (Rewritten graph = new Rewritten(
                1, (b, x) -> normalise(b, convolve(b, x.get(0)), 4, b.call("aten::exp", random(4)), 1e-5))) {
            graph.leftOut("folded batch norm").agreesOn(random(CHANNELS, 6, 5));
        }
    }

    @Test
    void aNormThatDividesByZeroIsNotFolded() {
        try (Rewritten graph = new Rewritten(
                1,
                Map.of(0, 4),
                (b, x) -> normalise(b, convolve(b, x.get(0)), 4, Tensor.zeros(DType.FLOAT32, 4), 0.0))) {
            graph.leftOut("folded batch norm").agreesOn(random(1, CHANNELS, 4, 4));
        }
    }
}
