package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import java.util.Arrays;

/** Arithmetic on shapes and permutations. An invalid argument gives an {@link UnsupportedGraphException}. */
public final class Shapes {
    private static final int MAX_ELEMENTS = Integer.MAX_VALUE - 1024;

    private Shapes() {}

    /** Requires a tensor that is not empty. */
    public static int countElements(int... shape) {
        long count = 1;
        for (int size : shape) {
            count *= size;
            require(size > 0 && count <= MAX_ELEMENTS, "between 1 and 2^31 elements in a tensor");
        }
        return (int) count;
    }

    /** The number of elements in the axes from {@code start} up to {@code end}. */
    public static int countElements(int[] shape, int start, int end) {
        return countElements(Arrays.copyOfRange(shape, start, end));
    }

    public static int toInt(long value) {
        require(value == (int) value, "sizes and indices of 32 bits");
        return (int) value;
    }

    public static int[] toInts(long[] values) {
        int[] narrowed = new int[values.length];
        Arrays.setAll(narrowed, i -> toInt(values[i]));
        return narrowed;
    }

    public static long[] toLongs(int[] values) {
        long[] widened = new long[values.length];
        Arrays.setAll(widened, i -> values[i]);
        return widened;
    }

    /** Counts a negative {@code axis} from the end. */
    public static int normalizeAxis(long axis, int rank) {
        require(axis >= -rank && axis < rank, "an axis within the rank");
        return (int) (axis < 0 ? axis + rank : axis);
    }

    /** One end of a slice as Python takes it: a negative one counts from the end, and none is outside the axis. */
    public static int clampIndex(long index, int size) {
        return Math.clamp(index < 0 ? index + size : index, 0, size);
    }

    /** NumPy's broadcasting rule. */
    public static int[] broadcast(int[] left, int[] right) {
        int[] longer = (left.length >= right.length ? left : right).clone();
        int[] shorter = left.length >= right.length ? right : left;
        for (int i = 0; i < shorter.length; i++) {
            int axis = longer.length - shorter.length + i;
            require(shorter[i] == 1 || longer[axis] == 1 || shorter[i] == longer[axis], "shapes that broadcast");
            longer[axis] = Math.max(longer[axis], shorter[i]);
        }
        return longer;
    }

    /** Replaces a size of -1 by the one that gives {@code elementCount}. */
    public static int[] inferSize(int[] shape, int elementCount) {
        int[] resolved = shape.clone();
        for (int axis = 0; axis < shape.length; axis++) {
            if (shape[axis] == -1) {
                resolved[axis] = 1;
                resolved[axis] = elementCount / countElements(resolved);
            }
        }
        return resolved;
    }

    public static int[] withSize(int[] shape, int axis, int size) {
        int[] changed = shape.clone();
        changed[axis] = size;
        return changed;
    }

    /** {@code values} with {@code count} items from {@code start} replaced by {@code inserted}. */
    public static int[] splice(int[] values, int start, int count, int... inserted) {
        int[] result = Arrays.copyOf(values, values.length - count + inserted.length);
        System.arraycopy(inserted, 0, result, start, inserted.length);
        System.arraycopy(values, start + count, result, start + inserted.length, values.length - start - count);
        return result;
    }

    public static int[] createIdentity(int rank) {
        int[] order = new int[rank];
        Arrays.setAll(order, axis -> axis);
        return order;
    }

    /** The permutation that moves axis {@code from} to index {@code to}. */
    public static int[] moveAxis(int rank, int from, int to) {
        return splice(splice(createIdentity(rank), from, 1), to, 0, from);
    }

    public static int[] swapAxes(int rank, int first, int second) {
        return withSize(withSize(createIdentity(rank), first, second), second, first);
    }

    public static int[] permute(int[] values, int[] order) {
        require(order.length == values.length, "a permutation of all axes");
        int[] permuted = new int[order.length];
        int[] inverse = invert(order);
        for (int axis = 0; axis < order.length; axis++) {
            permuted[inverse[axis]] = values[axis];
        }
        return permuted;
    }

    public static int[] invert(int[] order) {
        int[] inverse = new int[order.length];
        Arrays.fill(inverse, -1);
        for (int i = 0; i < order.length; i++) {
            require(order[i] >= 0 && order[i] < order.length && inverse[order[i]] < 0, "a permutation of all axes");
            inverse[order[i]] = i;
        }
        return inverse;
    }

    static long[] computeDenseStrides(int[] shape) {
        long[] strides = new long[shape.length];
        long stride = 1;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            strides[axis] = stride;
            stride *= shape[axis];
        }
        return strides;
    }
}
