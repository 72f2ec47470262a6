package dev.tenon.support;

import java.util.Arrays;

/** The limits on a tensor's shape. A shape that passes here can't overflow anything in a runtime. */
public final class Shapes {
    public static final int MAX_RANK = 64;
    /** The longest array that every JVM allocates. */
    public static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

    /** Shared, since nothing can write to an empty array. */
    public static final long[] SCALAR = {};

    /** The runtimes multiply out the strides of an empty tensor too, in bytes. */
    private static final long MAX_EMPTY_EXTENT = Long.MAX_VALUE / 16;

    private Shapes() {}

    /** The number of elements in a shape, which must be within the limits. */
    public static int size(long[] shape) {
        if (shape.length > MAX_RANK) {
            throw new IllegalArgumentException("A shape of rank " + shape.length + " is past the limit of " + MAX_RANK);
        }
        long extent = 1;
        boolean empty = false;
        for (long dim : shape) {
            if (dim < 0) {
                throw new IllegalArgumentException("Shape " + Arrays.toString(shape) + " has a negative dimension");
            }
            long factor = Math.max(dim, 1);
            if (Math.multiplyHigh(extent, factor) != 0 || Long.compareUnsigned(extent * factor, MAX_EMPTY_EXTENT) > 0) {
                throw new IllegalArgumentException("The size of shape " + Arrays.toString(shape) + " overflows");
            }
            extent *= factor;
            empty |= dim == 0;
        }
        if (!empty && extent > MAX_ARRAY) {
            throw tooLarge(extent, "elements in shape " + Arrays.toString(shape));
        }
        return empty ? 0 : (int) extent;
    }

    /** A copy of a caller's shape, which must hold exactly {@code length} elements. */
    public static long[] fitting(long[] shape, int length) {
        long[] copy = Checks.requireNonNull(shape, "shape").clone();
        int size = size(copy);
        if (size != length) {
            throw new IllegalArgumentException(
                    "Shape " + Arrays.toString(copy) + " needs " + size + " elements, but got " + length);
        }
        return copy;
    }

    /** Like {@link #fitting}, for {@code length} real and imaginary parts. */
    public static long[] fittingPairs(long[] shape, int length) {
        if (length % 2 != 0) {
            throw new IllegalArgumentException("Complex values come in pairs, but got " + length + " numbers");
        }
        return fitting(shape, length / 2);
    }

    /** {@code count} as the length of a Java array. */
    public static int arrayLength(long count, String what) {
        if (count > MAX_ARRAY) {
            throw tooLarge(count, what);
        }
        return (int) count;
    }

    private static IllegalArgumentException tooLarge(long count, String what) {
        return new IllegalArgumentException(
                count + " " + what + " are more than a Java array holds (" + MAX_ARRAY + "); split the tensor");
    }
}
