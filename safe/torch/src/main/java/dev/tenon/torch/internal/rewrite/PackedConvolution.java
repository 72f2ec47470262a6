package dev.tenon.torch.internal.rewrite;

import dev.tenon.support.Host;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * A convolution on oneDNN, whose result is channels-last.
 *
 * <p>oneDNN's operator takes two axes, so a convolution over one gets a height of 1.
 */
record PackedConvolution(Convolution convolution, Value packed, Value bias) implements Layer {
    private static final long CHANNELS_LAST = 2;
    private static final long HEIGHT = 2;

    static Layer of(Builder build, Convolution given, PackedWeights weights, Handles scratch) {
        Handle planar = given.axes() == 2 ? given.weight() : scratch.run("aten::unsqueeze", given.weight(), HEIGHT);
        Handle weight = hasStableLayout(given)
                ? weights.pack("mkldnn::_reorder_convolution_weight", planar, settings(given))
                : scratch.run("aten::clone", weights.typed(planar, scratch), CHANNELS_LAST);
        return new PackedConvolution(given, build.constant(weight), build.constant(given.bias()));
    }

    /**
     * oneDNN picks its blocks of filters by the input's size and the threads, and converts weights that were packed for
     * others. Between powers of two that is quick, but to or from a block of three vectors it is a hundred times slower
     * than from the plain layout. With AVX-512 it picks such a block only if it divides the filters; with AVX2, for any
     * number that needs three vectors. Those weights stay plain, for {@link FitConvolutions}.
     */
    private static boolean hasStableLayout(Convolution given) {
        long filters = given.kernel().get(0) / given.groups();
        return Host.hasAvx512() ? (filters + 15) / 16 % 3 != 0 : filters <= 16;
    }

    private static List<Object> settings(Convolution given) {
        return List.of(
                planar(given.padding(), 0), planar(given.stride(), 1), planar(given.dilation(), 1), given.groups());
    }

    private static List<Long> planar(List<Long> sizes, long height) {
        return sizes.size() == 2 ? sizes : List.of(height, sizes.get(0));
    }

    @Override
    public Value suits(Builder build, Value input) {
        return convolution.fits(build, input);
    }

    @Override
    public Value fast(Builder build, Value input, Activation activation) {
        return call(build, "mkldnn::_convolution_pointwise", List.of(input), activation.postOp());
    }

    @Override
    public Value fastPlus(Builder build, Value input, Value addend) {
        Value none = build.constant(null);
        List<Object> sum = List.of("add", none, none, List.of(), none);
        return call(build, "mkldnn::_convolution_pointwise.binary", List.of(input, addend), sum);
    }

    private Value call(Builder build, String operator, List<Value> tensors, List<Object> post) {
        List<Object> arguments = new ArrayList<>();
        for (Value tensor : tensors) {
            arguments.add(convolution.axes() == 2 ? tensor : build.call("aten::unsqueeze", tensor, HEIGHT));
        }
        arguments.addAll(List.of(packed, bias));
        arguments.addAll(settings(convolution));
        arguments.addAll(post);
        return withOwnAxes(build, build.call(operator, arguments.toArray()));
    }

    private Value withOwnAxes(Builder build, Value planar) {
        return convolution.axes() == 2 ? planar : build.call("aten::squeeze.dim", planar, HEIGHT);
    }

    @Override
    public Value adds(Builder build, Value input, Value addend) {
        // oneDNN's operator fails on an addend with one channel or one pixel, whose layout is ambiguous.
        long filterCount = convolution.kernel().getFirst();
        if (filterCount == 1) {
            return build.constant(false);
        }
        Value onePixel = build.call("aten::mul.int", build.call("aten::size.int", input, 0L), filterCount);
        return build.and(
                build.call("aten::gt.int", build.call("aten::numel", addend), onePixel),
                side -> convolution.gives(side, input, addend));
    }

    @Override
    public Value plain(Builder build, Value input) {
        return convolution.call(build, input, withOwnAxes(build, PackedWeights.unpack(build, packed)), bias);
    }
}
