package dev.tenon.tensorflow.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.executor.graph.Einsum;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Images;
import dev.tenon.executor.graph.Layers;
import dev.tenon.executor.graph.Products;
import dev.tenon.executor.graph.Reductions;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import dev.tenon.executor.graph.Window;
import java.util.Arrays;
import java.util.BitSet;

/** Products, convolutions, pooling, sums and normalizations. */
final class LayerRules {
    private static final int IMAGE_RANK = 4;

    private LayerRules() {}

    static void addTo(Rules rules) {
        rules.add("MatMul", call -> {
            require(call.getValue(0).rank() == 2 && call.getValue(1).rank() == 2, "two matrices");
            return multiply(call, "transpose_a", "transpose_b");
        });
        rules.add("BatchMatMulV2 BatchMatMulV3", call -> multiply(call, "adj_x", "adj_y"));
        rules.add("Einsum", call -> {
            require(call.operands().size() == 2, "an einsum of two operands");
            return Einsum.contract(call.graph(), call.getText("equation"), call.getValue(0), call.getValue(1));
        });
        rules.add("Conv2D", call -> convolve(call, call.getValue(1)));
        rules.add("DepthwiseConv2dNative", call -> {
            Value filter = call.getValue(1);
            require(
                    filter.rank() == IMAGE_RANK
                            && filter.size(2) == call.getValue(0).size(-1),
                    "a filter for each channel");
            return convolve(call, call.graph().reshape(filter, filter.size(0), filter.size(1), 1, -1));
        });
        rules.add("Conv2DBackpropInput", LayerRules::convolveTransposed);
        rules.add("MaxPool", call -> {
            Window[] windows = createWindows(call, getSpatial(call, "ksize"));
            return Images.poolMaximum(call.graph(), call.getValue(0), windows[0], windows[1]);
        });
        rules.add("AvgPool", call -> {
            Window[] windows = createWindows(call, getSpatial(call, "ksize"));
            return Images.poolAverage(call.graph(), call.getValue(0), windows[0], windows[1], false);
        });
        rules.add("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", call -> {
            call.requireChannelsLast();
            require(
                    !call.getAttribute("is_training").getB() && call.getValue(0).rank() == IMAGE_RANK,
                    "a batch normalization of images in inference mode");
            Layers.Statistics statistics = new Layers.Statistics(
                    call.getValue(3),
                    call.getValue(4),
                    call.getValue(1),
                    call.getValue(2),
                    call.getAttribute("epsilon").getF());
            return Layers.normalizeBatch(call.graph(), call.getValue(0), statistics);
        });
        rules.add("_MklLayerNorm", call -> {
            Value value = call.getValue(0);
            BitSet last = Reductions.selectAxes(value.rank() - 1, value.rank());
            Value normalized = Reductions.normalize(
                    call.graph(), value, last, call.getAttribute("epsilon").getF());
            return Layers.applyAffine(call.graph(), normalized, call.getValue(1), call.getValue(2));
        });
        rules.add(
                "Softmax",
                call -> Reductions.softmax(
                        call.graph(),
                        call.getValue(0),
                        Shapes.normalizeAxis(-1, call.getValue(0).rank())));
        rules.add("Sum", call -> reduce(call, false));
        rules.add("Mean", call -> reduce(call, true));
    }

    private static Value multiply(Call call, String transposesLeft, String transposesRight) {
        GraphBuilder graph = call.graph();
        Value left = call.getValue(0);
        Value right = call.getValue(1);
        require(left.rank() > 1, "matrices to multiply");
        return Products.multiply(
                graph,
                call.getAttribute(transposesLeft).getB() ? graph.transpose(left, -1, -2) : left,
                call.getAttribute(transposesRight).getB() ? graph.transpose(right, -1, -2) : right);
    }

    /** {@code filter} is {@code [height, width, inputChannels / groupCount, outputChannels]}. */
    private static Value convolve(Call call, Value filter) {
        Value image = call.getValue(0);
        Value weight = call.graph().permute(filter, 3, 0, 1, 2);
        Window[] windows = createWindows(call, new int[] {weight.size(1), weight.size(2)});
        return Images.convolve(call.graph(), image, weight, windows[0], windows[1], image.size(3) / weight.size(3));
    }

    /** The filter is {@code [height, width, outputChannels, inputChannels]}. */
    private static Value convolveTransposed(Call call) {
        call.requireChannelsLast();
        Value filter = call.graph().permute(call.getValue(1), 3, 0, 1, 2);
        Value image = call.getValue(2);
        require(
                Arrays.equals(getSpatial(call, "strides"), new int[] {filter.size(1), filter.size(2)})
                        && Arrays.stream(call.getInts("dilations")).allMatch(dilation -> dilation == 1)
                        && !call.getText("padding").equals("EXPLICIT"),
                "a transposed convolution whose windows don't overlap");
        Value result = Images.expandPixels(call.graph(), image, filter);
        require(Arrays.equals(result.shape(), call.getVector(0)), "a result of whole windows");
        return result;
    }

    private static Window[] createWindows(Call call, int[] kernel) {
        call.requireChannelsLast();
        int[] shape = call.operands().getFirst().shape();
        int[] strides = getSpatial(call, "strides");
        int[] dilations =
                call.node().attrs().containsKey("dilations") ? getSpatial(call, "dilations") : new int[] {1, 1};
        String padding = call.getText("padding");
        require(
                shape.length == IMAGE_RANK && (padding.equals("SAME") || padding.equals("VALID")),
                "images with the padding SAME or VALID");
        // TensorFlow's depthwise kernels differ in what they do with a dilation, and refuse unequal strides.
        require(
                !call.node().op().startsWith("Depthwise")
                        || (dilations[0] == 1 && dilations[1] == 1 && strides[0] == strides[1]),
                "a plain depthwise convolution");
        Window[] windows = new Window[2];
        Arrays.setAll(
                windows,
                i -> padding.equals("SAME")
                        ? Window.ofSamePadding(shape[i + 1], kernel[i], strides[i], dilations[i])
                        : Window.of(shape[i + 1], kernel[i], strides[i], dilations[i], 0, 0));
        return windows;
    }

    private static int[] getSpatial(Call call, String attribute) {
        int[] sizes = call.getInts(attribute);
        require(sizes.length == IMAGE_RANK && sizes[0] == 1 && sizes[3] == 1, "windows over height and width alone");
        return new int[] {sizes[1], sizes[2]};
    }

    private static Value reduce(Call call, boolean averages) {
        Value value = call.getValue(0);
        long[] given = call.getLongs(1, Math.min(1, call.getKnown(1).rank()));
        BitSet axes = new BitSet();
        Arrays.stream(given).forEach(axis -> axes.set(Shapes.normalizeAxis(axis, value.rank())));
        require(axes.cardinality() == given.length, "distinct axes");
        Value result =
                averages ? Reductions.average(call.graph(), value, axes) : Reductions.sum(call.graph(), value, axes);
        return call.getAttribute("keep_dims").getB() ? result : Reductions.removeAxes(call.graph(), result, axes);
    }
}
