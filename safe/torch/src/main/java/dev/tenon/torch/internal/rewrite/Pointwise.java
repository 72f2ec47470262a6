package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;

/**
 * A convolution with filters of one tap, as a linear layer over the channels. That starts in half the time, and packs
 * its weights the same way for every size of input.
 */
record Pointwise(Convolution convolution, Value packed, Value bias) implements Layer {
    static boolean describes(Convolution given) {
        return given.groups() == 1
                && given.kernel().stream().skip(2).allMatch(taps -> taps == 1)
                && given.padding().stream().allMatch(size -> size == 0);
    }

    static Layer of(Builder build, Convolution given, PackedWeights weights, Handles scratch) {
        Handle matrix = given.weight();
        for (int axis = 0; axis < given.axes(); axis++) {
            matrix = scratch.run("aten::squeeze.dim", matrix, -1L);
        }
        return new Pointwise(given, build.constant(weights.packMatrix(matrix)), build.constant(given.bias()));
    }

    @Override
    public Value suits(Builder build, Value input) {
        return convolution.fits(build, input);
    }

    @Override
    public Value fast(Builder build, Value input, Activation activation) {
        return channelsSecond(build, PackedLinear.product(build, rows(build, input), packed, bias, activation));
    }

    @Override
    public Value fastPlus(Builder build, Value input, Value addend) {
        Value sum = PackedLinear.productPlus(build, rows(build, input), packed, bias, channelsLast(build, addend));
        return channelsSecond(build, sum);
    }

    @Override
    public Value adds(Builder build, Value input, Value addend) {
        return convolution.gives(build, input, addend);
    }

    @Override
    public Value plain(Builder build, Value input) {
        Value weight = build.call("aten::reshape", PackedWeights.unpack(build, packed), convolution.kernel());
        return convolution.call(build, input, weight, bias);
    }

    private Value rows(Builder build, Value input) {
        Value sampled = input;
        for (int axis = 0; axis < convolution.axes(); axis++) {
            long step = convolution.stride().get(axis);
            if (step > 1) {
                sampled = build.call("aten::slice.Tensor", sampled, 2L + axis, null, null, step);
            }
        }
        return channelsLast(build, sampled);
    }

    private Value channelsLast(Builder build, Value tensor) {
        return build.call(
                "aten::permute", tensor, convolution.axes() == 2 ? List.of(0L, 2L, 3L, 1L) : List.of(0L, 2L, 1L));
    }

    private Value channelsSecond(Builder build, Value tensor) {
        return build.call(
                "aten::permute", tensor, convolution.axes() == 2 ? List.of(0L, 3L, 1L, 2L) : List.of(0L, 2L, 1L));
    }
}
