package dev.tenon.tensorflow.internal.model;

import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.NativeTensors;
import dev.tenon.tensorflow.internal.flat.Leaf;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/** Makes a flat graph's feeds from a call's inputs, setting those side by side that the graph takes as one matrix. */
final class Feeds {
    private final int[][] positions;
    private final boolean[] joined;
    private final List<String> names;

    Feeds(Collection<Leaf.Input> feeds, List<String> names) {
        this.names = names;
        positions = new int[feeds.size()][];
        joined = new boolean[feeds.size()];
        int i = 0;
        for (Leaf.Input feed : feeds) {
            positions[i] = feed.positions().stream().mapToInt(Integer::intValue).toArray();
            joined[i++] = feed.joined();
        }
    }

    Tensor[] of(Tensor[] inputs) {
        Tensor[] feeds = new Tensor[positions.length];
        for (int i = 0; i < feeds.length; i++) {
            feeds[i] = joined[i] ? join(inputs, positions[i]) : inputs[positions[i][0]];
        }
        return feeds;
    }

    /** Like {@link #of}, in native memory. {@code copies} owns the matrices that are made. */
    List<TF_Tensor> ofNative(List<@Nullable TF_Tensor> inputs, NativeTensors copies) {
        List<TF_Tensor> feeds = new ArrayList<>();
        for (int i = 0; i < positions.length; i++) {
            if (joined[i]) {
                Tensor[] parts = new Tensor[inputs.size()];
                for (int position : positions[i]) {
                    parts[position] = Marshalling.fromNative(Objects.requireNonNull(inputs.get(position)));
                }
                feeds.add(copies.copyOf(join(parts, positions[i])));
            } else {
                feeds.add(Objects.requireNonNull(inputs.get(positions[i][0])));
            }
        }
        return feeds;
    }

    private Tensor join(Tensor[] inputs, int[] parts) {
        Tensor first = inputs[parts[0]];
        long[] shape = {first.dim(0), 0};
        for (int part : parts) {
            if (inputs[part].dim(0) != shape[0]) {
                throw new IllegalArgumentException("input " + Names.quote(names.get(part))
                        + " must have as many rows as " + Names.quote(names.get(parts[0])) + ", " + shape[0]
                        + ", but got " + Tensors.typeOf(inputs[part]));
            }
            shape[1] += width(inputs[part]);
        }
        Storage matrix = Tensors.allocate(first.dtype(), Shapes.size(shape));
        int column = 0;
        for (int part : parts) {
            int width = width(inputs[part]);
            copy(Tensors.data(inputs[part]), width, matrix.array(), column, (int) shape[1], (int) shape[0]);
            column += width;
        }
        return Tensors.adopt(first.dtype(), shape, matrix);
    }

    private static int width(Tensor part) {
        return part.rank() == 1 ? 1 : (int) part.dim(1);
    }

    /** An array copy costs several times as much as an assignment, so single features of the usual types get loops. */
    private static void copy(Object from, int width, Object to, int column, int stride, int rows) {
        if (width == 1 && from instanceof float[] source && to instanceof float[] target) {
            for (int row = 0; row < rows; row++) {
                target[row * stride + column] = source[row];
            }
        } else if (width == 1 && from instanceof long[] source && to instanceof long[] target) {
            for (int row = 0; row < rows; row++) {
                target[row * stride + column] = source[row];
            }
        } else {
            for (int row = 0; row < rows; row++) {
                System.arraycopy(from, row * width, to, row * stride + column, width);
            }
        }
    }
}
