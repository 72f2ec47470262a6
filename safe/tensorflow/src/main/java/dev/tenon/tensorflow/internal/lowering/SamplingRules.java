package dev.tenon.tensorflow.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.Tensor;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Images;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.Value;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The ops that change an image's resolution: resizing, and the blocks around a dilated convolution. */
final class SamplingRules {
    private SamplingRules() {}

    static void addTo(Rules rules) {
        rules.add("ResizeBilinear", call -> resize(call, true));
        rules.add("ResizeNearestNeighbor", call -> resize(call, false));
        rules.add("SpaceToBatchND", SamplingRules::moveSpaceToBatch);
        rules.add("BatchToSpaceND", SamplingRules::moveBatchToSpace);
    }

    private static Value resize(Call call, boolean bilinear) {
        GraphBuilder graph = call.graph();
        Value image = bilinear ? graph.toFloat(call.getValue(0)) : call.getValue(0);
        int[] sizes = call.getVector(1);
        boolean alignsCorners = call.getAttribute("align_corners").getB();
        float offset = call.getAttribute("half_pixel_centers").getB() ? 0.5f : 0;
        require(
                image.rank() == 4 && sizes.length == 2 && !(alignsCorners && offset > 0),
                "images, two sizes and one convention for pixel centers");
        if (image.size(1) == sizes[0] && image.size(2) == sizes[1]) {
            return image;
        }
        for (int axis = 2; axis >= 1; axis--) {
            int last = image.size(axis) - 1;
            int size = Shapes.countElements(sizes[axis - 1]);
            float scale = alignsCorners && size > 1 ? last / (size - 1f) : (last + 1f) / size;
            float[] positions = new float[size];
            for (int i = 0; i < size; i++) {
                positions[i] = (i + offset) * scale - (bilinear ? offset : 0);
            }
            image = bilinear
                    ? interpolate(graph, image, axis, positions)
                    : Images.resample(
                            graph,
                            image,
                            axis,
                            size,
                            i -> Math.min(last, alignsCorners ? Math.round(positions[i]) : (int) positions[i]));
        }
        return image;
    }

    /** As {@code lower + (upper - lower) * fraction}, which decides where an infinity becomes NaN. */
    private static Value interpolate(GraphBuilder graph, Value image, int axis, float[] positions) {
        int last = image.size(axis) - 1;
        int size = positions.length;
        float[] fractions = new float[size];
        for (int i = 0; i < size; i++) {
            fractions[i] = positions[i] - (float) Math.floor(positions[i]);
        }
        Value lower = Images.resample(graph, image, axis, size, i -> Math.clamp((int) positions[i], 0, last));
        Value upper =
                Images.resample(graph, image, axis, size, i -> Math.clamp((int) Math.ceil(positions[i]), 0, last));
        Value fraction = graph.reshape(
                graph.addLiteral(Tensor.of(fractions, size)), Shapes.withSize(new int[] {1, 1, 1, 1}, axis, size));
        return graph.map(Operation.MULTIPLY_ADD, graph.map(Operation.SUBTRACT, upper, lower), fraction, lower);
    }

    private static Value moveSpaceToBatch(Call call) {
        GraphBuilder graph = call.graph();
        Value value = call.getValue(0);
        int[] blocks = call.getVector(1);
        int[] margins = getMargins(call, blocks);
        int[] before = new int[value.rank()];
        int[] after = new int[value.rank()];
        for (int i = 0; i < blocks.length; i++) {
            before[i + 1] = margins[2 * i];
            after[i + 1] = margins[2 * i + 1];
        }
        value = graph.pad(value, before, after, 0);
        int[] shape = value.shape().clone();
        for (int i = blocks.length - 1; i >= 0; i--) {
            require(shape[i + 1] % blocks[i] == 0, "sizes that are multiples of the block");
            shape[i + 1] /= blocks[i];
            value = graph.reshape(value, Shapes.splice(value.shape(), i + 1, 1, shape[i + 1], blocks[i]));
        }
        shape[0] = -1;
        return graph.reshape(graph.permute(value, orderBlocksFirst(blocks.length, value.rank())), shape);
    }

    private static Value moveBatchToSpace(Call call) {
        GraphBuilder graph = call.graph();
        Value value = call.getValue(0);
        int[] blocks = call.getVector(1);
        int[] margins = getMargins(call, blocks);
        int[] shape = value.shape().clone();
        shape[0] = -1;
        value = graph.reshape(value, Shapes.splice(shape, 0, 0, blocks));
        for (int i = 0; i < blocks.length; i++) {
            shape[i + 1] = Shapes.countElements(shape[i + 1], blocks[i]);
        }
        value = graph.reshape(
                graph.permute(value, Shapes.invert(orderBlocksFirst(blocks.length, value.rank()))), shape);
        for (int i = 0; i < blocks.length; i++) {
            value = graph.slice(value, i + 1, margins[2 * i], shape[i + 1] - margins[2 * i] - margins[2 * i + 1], 1);
        }
        return value;
    }

    /** The paddings or crops, before and after each axis that has a block. */
    private static int[] getMargins(Call call, int[] blocks) {
        int[] margins = Shapes.toInts(call.getLongs(2, 2));
        require(
                Arrays.equals(call.operands().get(2).shape(), new int[] {blocks.length, 2})
                        && blocks.length < call.getValue(0).rank()
                        && Arrays.stream(blocks).allMatch(size -> size > 0)
                        && Arrays.stream(margins).allMatch(size -> size >= 0),
                "positive blocks, and two margins for each that are not negative");
        return margins;
    }

    /** From {@code [batch, count, block, count, block, rest...]} to the blocks, the batch, the counts and the rest. */
    private static int[] orderBlocksFirst(int blockRank, int rank) {
        return IntStream.range(0, rank)
                .map(i -> i < blockRank
                        ? 2 * i + 2
                        : i == blockRank ? 0 : i <= 2 * blockRank ? 2 * (i - blockRank) - 1 : i)
                .toArray();
    }
}
