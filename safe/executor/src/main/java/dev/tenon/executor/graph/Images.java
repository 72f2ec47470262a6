package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.GraphBuilder.requireFloat;
import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.expression.Operation;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jetbrains.annotations.Nullable;

/** Adds operators on images of shape {@code [batch, height, width, channels]} to a graph. */
public final class Images {
    private static final int RANK = 4;

    private Images() {}

    /** {@code weight} is {@code [outputChannels, height, width, inputChannels / groupCount]}. */
    public static Value convolve(
            GraphBuilder graph, Value image, Value weight, Window height, Window width, int groupCount) {
        requireImage(image);
        requireImage(weight);
        View filter = graph.materialize(weight);
        require(weight.isWeight() && filter.equals(filter.compact()), "a constant convolution weight");
        require(
                groupCount > 0
                        && (long) groupCount * weight.size(3) == image.size(3)
                        && weight.size(0) % groupCount == 0
                        && weight.size(1) == height.kernelSize()
                        && weight.size(2) == width.kernelSize(),
                "a weight that matches the image and the window");
        if (findPadding(image) instanceof Value.Padded(Value source, int[] before, float fill) && fill == 0) {
            Value unpadded = image.definition instanceof Value.Permuted(Value _, int[] order)
                    ? graph.permute(source, order)
                    : source;
            int[] padding = image.definition instanceof Value.Permuted(Value _, int[] order)
                    ? Shapes.permute(before, order)
                    : before;
            Window paddedHeight = height.addPaddingBefore(padding[1]);
            Window paddedWidth = width.addPaddingBefore(padding[2]);
            if (unpadded.size(0) == image.size(0)
                    && unpadded.size(3) == image.size(3)
                    && overlaps(unpadded, paddedHeight, paddedWidth)) {
                return convolve(graph, unpadded, weight, paddedHeight, paddedWidth, groupCount);
            }
        }
        if (groupCount == 1
                && height.equals(Window.createIdentity(image.size(1)))
                && width.equals(Window.createIdentity(image.size(2)))) {
            List<View> matrix = List.of(filter.reshape(weight.size(0), weight.size(3)));
            return Value.of(
                    graph.addRowNode(new Operator.Linear(Operator.Precision.FLOAT32), image, weight.size(0), matrix));
        }
        List<View> inputs = List.of(prepareImage(graph, image, height, width), filter);
        int[] shape = {image.size(0), height.outputSize(), width.outputSize(), weight.size(0)};
        return Value.of(
                graph.addNode(new Operator.Convolution(height, width, groupCount), inputs, DType.FLOAT32, shape));
    }

    /**
     * A transposed convolution whose stride is its kernel size, so that each pixel becomes a block of its own. {@code
     * weight} is {@code [inputChannels, height, width, outputChannels]}.
     */
    public static Value expandPixels(GraphBuilder graph, Value image, Value weight) {
        requireImage(image);
        requireImage(weight);
        int[] order = graph.materialize(weight).slice(0, 0, 1, 1).findMemoryOrder();
        order = Shapes.splice(Shapes.splice(order, Shapes.invert(order)[0], 1), 0, 0, 0);
        Value filter = graph.permute(weight, order);
        Value product = Products.multiply(graph, image, graph.reshape(filter, weight.size(0), -1));
        Value blocks = graph.reshape(
                product, Shapes.splice(image.shape, 3, 1, filter.size(1), filter.size(2), filter.size(3)));
        int[] position = Shapes.invert(order);
        Value interleaved = graph.permute(blocks, 0, 1, 2 + position[1], 2, 2 + position[2], 2 + position[3]);
        return graph.reshape(interleaved, image.size(0), image.size(1) * weight.size(1), -1, weight.size(3));
    }

    public static Value poolMaximum(GraphBuilder graph, Value image, Window height, Window width) {
        return pool(graph, image, new Operator.Pool(height, width, true));
    }

    public static Value poolSum(GraphBuilder graph, Value image, Window height, Window width) {
        return pool(graph, image, new Operator.Pool(height, width, false));
    }

    /** With {@code countsPadding}, the divisor is the window's size, and otherwise its number of taps in the image. */
    public static Value poolAverage(
            GraphBuilder graph, Value image, Window height, Window width, boolean countsPadding) {
        Value sum = poolSum(graph, image, height, width);
        float fullCount = (float) height.kernelSize() * width.kernelSize();
        float[] counts = new float[height.outputSize() * width.outputSize()];
        boolean uniform = true;
        for (int i = 0; i < counts.length && !countsPadding; i++) {
            counts[i] = (float) height.countTaps(i / width.outputSize(), image.size(1))
                    * width.countTaps(i % width.outputSize(), image.size(2));
            uniform &= counts[i] == fullCount;
        }
        Value divisor = uniform
                ? Value.of(fullCount)
                : graph.addLiteral(Tensor.of(counts, height.outputSize(), width.outputSize(), 1));
        return graph.map(Operation.DIVIDE, sum, divisor);
    }

    /** Resizes one axis: index {@code i} of the result is index {@code sourceIndex(i)} of {@code image}. */
    public static Value resample(GraphBuilder graph, Value image, int axis, int size, IntUnaryOperator sourceIndex) {
        int[] indices = new int[Shapes.countElements(size)];
        Arrays.setAll(indices, sourceIndex);
        return graph.gather(image, axis, graph.addLiteral(Tensor.of(indices, size)));
    }

    /** Resizes one axis by linear interpolation at {@code positions}, which are not negative. */
    public static Value interpolate(GraphBuilder graph, Value image, int axis, float[] positions) {
        int last = image.size(axis) - 1;
        IntUnaryOperator lower = i -> Math.min((int) positions[i], last);
        float[] upperWeights = new float[positions.length];
        float[] lowerWeights = new float[positions.length];
        for (int i = 0; i < positions.length; i++) {
            upperWeights[i] = Math.clamp(positions[i] - lower.applyAsInt(i), 0, 1);
            lowerWeights[i] = 1 - upperWeights[i];
        }
        long[] shape = axis == 1 ? new long[] {positions.length, 1, 1} : new long[] {positions.length, 1};
        Value below = resample(graph, image, axis, positions.length, lower);
        Value above = resample(graph, image, axis, positions.length, i -> Math.min(lower.applyAsInt(i) + 1, last));
        Value weighted = graph.map(Operation.MULTIPLY, below, graph.addLiteral(Tensor.of(lowerWeights, shape)));
        return graph.map(Operation.MULTIPLY_ADD, above, graph.addLiteral(Tensor.of(upperWeights, shape)), weighted);
    }

    private static Value pool(GraphBuilder graph, Value image, Operator.Pool pool) {
        requireImage(image);
        List<View> inputs = List.of(prepareImage(graph, image, pool.height(), pool.width()));
        int[] shape = {image.size(0), pool.height().outputSize(), pool.width().outputSize(), image.size(3)};
        return Value.of(graph.addNode(pool, inputs, DType.FLOAT32, shape));
    }

    private static Value.@Nullable Definition findPadding(Value image) {
        return image.definition instanceof Value.Permuted(Value source, int[] _) ? source.definition : image.definition;
    }

    private static boolean overlaps(Value image, Window height, Window width) {
        return height.alwaysOverlaps(image.size(1)) && width.alwaysOverlaps(image.size(2));
    }

    /** The kernels read whole vectors, which only the arena has room for after its last element. */
    private static View prepareImage(GraphBuilder graph, Value image, Window height, Window width) {
        require(overlaps(image, height, width), "windows that overlap the image");
        View view = graph.materialize(image);
        return view.buffer().isWeight() ? graph.copy(view) : graph.toDense(view);
    }

    private static void requireImage(Value image) {
        requireFloat(image);
        require(image.rank() == RANK, "an image of rank 4");
    }
}
