package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Images;
import dev.tenon.executor.graph.Reductions;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import dev.tenon.executor.graph.Window;
import java.util.Arrays;
import java.util.List;

/** Convolutions, pooling and resizing. The executor's images are channels-last, and a sequence is an image of one row. */
final class ImageRules {
    private ImageRules() {}

    static void addTo(Rules rules) {
        rules.add("conv1d", call -> convolve(call, 1, false));
        rules.add("conv2d", call -> convolve(call, 2, false));
        rules.add("conv_transpose2d", call -> convolve(call, 2, true));
        rules.add(
                "convolution _convolution",
                call -> convolve(call, call.getValue("weight").rank() - 2, call.isTrue("transposed")));
        rules.add(
                "_convolution_mode",
                call -> convolve(call, call.getValue("weight").rank() - 2, false));
        rules.add("max_pool1d", call -> pool(call, 1, true));
        rules.add("max_pool2d max_pool2d_with_indices", call -> pool(call, 2, true));
        rules.add("avg_pool1d", call -> pool(call, 1, false));
        rules.add("avg_pool2d", call -> pool(call, 2, false));
        rules.add("adaptive_avg_pool1d", call -> poolAdaptively(call, 1));
        rules.add("adaptive_avg_pool2d _adaptive_avg_pool2d", call -> poolAdaptively(call, 2));
        rules.add("upsample_nearest2d", call -> resize(call, false));
        rules.add("upsample_bilinear2d", call -> resize(call, true));
    }

    private static Value toImage(GraphBuilder graph, Value value, int axisCount) {
        require((axisCount == 1 || axisCount == 2) && value.rank() == axisCount + 2, "a batch of sequences or images");
        Value planes = axisCount == 2 ? value : graph.reshape(value, Shapes.splice(value.shape(), 2, 0, 1));
        return graph.permute(planes, 0, 2, 3, 1);
    }

    private static Value fromImage(GraphBuilder graph, Value image, int axisCount) {
        Value planes = graph.permute(image, 0, 3, 1, 2);
        return axisCount == 2 ? planes : graph.reshape(planes, Shapes.splice(planes.shape(), 2, 1));
    }

    /** The sizes for height and width. A sequence's height gets {@code neutral}. */
    private static int[] getPair(Call call, String name, int axisCount, int neutral) {
        if (!call.has(name)) {
            return new int[] {neutral, neutral};
        }
        return axisCount == 2 ? call.getInts(name, 2) : new int[] {neutral, call.getInts(name, 1)[0]};
    }

    private static Value convolve(Call call, int axisCount, boolean transposed) {
        GraphBuilder graph = call.graph();
        Value image = toImage(graph, call.self(), axisCount);
        Value weight = toImage(graph, call.getValue("weight"), axisCount);
        int[] strides = getPair(call, "stride", axisCount, 1);
        int[] dilations = getPair(call, "dilation", axisCount, 1);
        String mode = call.get("padding", Object.class) instanceof String name ? name : null;
        boolean same = "same".equals(mode) && strides[0] == 1 && strides[1] == 1;
        require(mode == null || same || mode.equals("valid"), "a known mode of padding");
        int[] padding = mode == null ? getPair(call, "padding", axisCount, 0) : new int[2];
        Value result;
        if (transposed) {
            int[] zeros = new int[2];
            require(
                    call.getLong("groups") == 1
                            && Arrays.equals(strides, new int[] {weight.size(1), weight.size(2)})
                            && Arrays.equals(dilations, new int[] {1, 1})
                            && Arrays.equals(padding, zeros)
                            && Arrays.equals(getPair(call, "output_padding", axisCount, 0), zeros),
                    "a transposed convolution whose windows don't overlap");
            result = Images.expandPixels(graph, image, weight);
        } else {
            Window[] windows = new Window[2];
            Arrays.setAll(
                    windows,
                    i -> same
                            ? Window.ofSamePadding(image.size(i + 1), weight.size(i + 1), 1, dilations[i])
                            : Window.of(
                                    image.size(i + 1),
                                    weight.size(i + 1),
                                    strides[i],
                                    dilations[i],
                                    padding[i],
                                    padding[i]));
            result = Images.convolve(graph, image, weight, windows[0], windows[1], call.getInt("groups"));
        }
        if (call.findValue("bias") instanceof Value bias) {
            require(bias.rank() == 1 && bias.size(0) == result.size(3), "one bias for each channel");
            result = graph.map(Operation.ADD, result, bias);
        }
        return fromImage(graph, result, axisCount);
    }

    private static Value pool(Call call, int axisCount, boolean maximum) {
        GraphBuilder graph = call.graph();
        Value image = toImage(graph, call.self(), axisCount);
        int[] kernel = getPair(call, "kernel_size", axisCount, 1);
        int[] strides = call.getInts("stride").length == 0 ? kernel : getPair(call, "stride", axisCount, 1);
        int[] padding = getPair(call, "padding", axisCount, 0);
        int[] dilations = getPair(call, "dilation", axisCount, 1);
        boolean countsPadding = call.isTrue("count_include_pad");
        Window[] windows = new Window[2];
        for (int i = 0; i < 2; i++) {
            require(padding[i] <= kernel[i] / 2, "padding of at most half a window");
            int size = image.size(i + 1);
            windows[i] = Window.of(size, kernel[i], strides[i], dilations[i], padding[i], padding[i]);
            Window longer =
                    Window.of(size, kernel[i], strides[i], dilations[i], padding[i], padding[i] + strides[i] - 1);
            if (call.isTrue("ceil_mode")
                    && !longer.equals(windows[i])
                    && longer.getStart(longer.outputSize() - 1) < size) {
                // The part of a window beyond the padding never counts in an average.
                require(
                        !countsPadding || (padding[0] == 0 && padding[1] == 0),
                        "an average without both padding and ceil_mode");
                countsPadding = false;
                windows[i] = longer;
            }
        }
        require(!call.has("divisor_override"), "an average without divisor_override");
        Value result = maximum
                ? Images.poolMaximum(graph, image, windows[0], windows[1])
                : Images.poolAverage(graph, image, windows[0], windows[1], countsPadding);
        return fromImage(graph, result, axisCount);
    }

    private static Value poolAdaptively(Call call, int axisCount) {
        GraphBuilder graph = call.graph();
        Value image = toImage(graph, call.self(), axisCount);
        require(call.getInts("output_size").length == axisCount, "a size for each axis");
        int[] sizes = getPair(call, "output_size", axisCount, 1);
        if (sizes[0] == 1 && sizes[1] == 1) {
            return fromImage(graph, Reductions.average(graph, image, Reductions.selectAxes(1, 3)), axisCount);
        }
        Window[] windows = new Window[2];
        for (int i = 0; i < 2; i++) {
            require(sizes[i] > 0 && image.size(i + 1) % sizes[i] == 0, "adaptive windows of equal sizes");
            int kernel = image.size(i + 1) / sizes[i];
            windows[i] = new Window(kernel, kernel, 1, 0, sizes[i]);
        }
        return fromImage(graph, Images.poolAverage(graph, image, windows[0], windows[1], true), axisCount);
    }

    private static Value resize(Call call, boolean bilinear) {
        GraphBuilder graph = call.graph();
        Value image = toImage(graph, call.self(), 2);
        List<?> factors = call.has("scale_factors") ? call.get("scale_factors", List.class) : List.of();
        require(
                call.has("output_size")
                        ? factors.isEmpty() && call.getInts("output_size").length == 2
                        : factors.size() == 2,
                "either two sizes or two factors");
        for (int axis = 2; axis >= 1; axis--) {
            int inputSize = image.size(axis);
            double factor = factors.isEmpty()
                    ? call.getDouble(axis == 1 ? "scales_h" : "scales_w", 0)
                    : call.cast(factors.get(axis - 1), Double.class);
            int size = Shapes.countElements(
                    factors.isEmpty()
                            ? call.getInts("output_size")[axis - 1]
                            : Shapes.toInt((long) (inputSize * factor)));
            // libtorch's kernels disagree about a factor that is not the ratio of the sizes.
            require(factor == 0 || factor * inputSize == size, "a factor that gives a whole size");
            if (bilinear) {
                image = Images.interpolate(
                        graph, image, axis, computePositions(inputSize, size, call.isTrue("align_corners")));
            } else {
                float scale = (float) inputSize / size;
                image = Images.resample(graph, image, axis, size, i -> Math.min((int) (i * scale), inputSize - 1));
            }
        }
        return fromImage(graph, image, 2);
    }

    private static float[] computePositions(int inputSize, int size, boolean alignsCorners) {
        float scale = alignsCorners ? (inputSize - 1f) / Math.max(1, size - 1) : (float) inputSize / size;
        float[] positions = new float[size];
        for (int i = 0; i < size; i++) {
            positions[i] = alignsCorners ? scale * i : Math.max(0, scale * (i + 0.5f) - 0.5f);
        }
        return positions;
    }
}
