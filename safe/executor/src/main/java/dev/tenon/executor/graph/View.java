package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import java.util.Arrays;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/**
 * A strided selection of a buffer's elements, which never reaches outside the buffer. Offsets and strides count
 * elements, and an axis of size 1 has the stride 0. Immutable.
 */
public final class View {
    private final Buffer buffer;
    private final long offset;
    private final int[] shape;
    private final long[] strides;
    private final int elementCount;

    /** Takes over {@code strides}. */
    View(Buffer buffer, long offset, int[] shape, long[] strides) {
        this.buffer = buffer;
        this.offset = offset;
        this.shape = shape.clone();
        this.strides = strides;
        elementCount = Shapes.countElements(shape);
        long last = offset;
        for (int axis = 0; axis < shape.length; axis++) {
            strides[axis] = shape[axis] == 1 ? 0 : strides[axis];
            require(strides[axis] >= 0, "strides that are not negative");
            last += strides[axis] * (shape[axis] - 1);
        }
        require(offset >= 0 && last < buffer.elementCount(), "a view inside its buffer");
    }

    /** A view of a weight that is not contiguous. */
    public static View ofStrides(Buffer buffer, int[] shape, long[] strides) {
        return new View(buffer, 0, shape, strides.clone());
    }

    public Buffer buffer() {
        return buffer;
    }

    public DType dtype() {
        return buffer.dtype();
    }

    public long offset() {
        return offset;
    }

    public int rank() {
        return shape.length;
    }

    public int[] shape() {
        return shape.clone();
    }

    /** A negative {@code axis} counts from the end, here and for the strides. */
    public int size(int axis) {
        return shape[axis < 0 ? axis + shape.length : axis];
    }

    public long stride(int axis) {
        return strides[axis < 0 ? axis + shape.length : axis];
    }

    public long byteStride(int axis) {
        return stride(axis) * buffer.dtype().byteSize();
    }

    public int elementCount() {
        return elementCount;
    }

    /** The address of the first element, for a call whose arena is at {@code arena}. */
    public long locate(long arena) {
        return (buffer.isWeight() ? 0 : arena)
                + buffer.location()
                + offset * buffer.dtype().byteSize();
    }

    /** Whether the elements are consecutive, in row-major order. */
    public boolean isDense() {
        long expected = 1;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            if (shape[axis] > 1 && strides[axis] != expected) {
                return false;
            }
            expected *= shape[axis];
        }
        return true;
    }

    /** Whether the elements along the last axis are consecutive. */
    public boolean hasDenseRows() {
        return shape.length == 0 || size(-1) == 1 || stride(-1) == 1;
    }

    public View permute(int... order) {
        int[] permuted = Shapes.permute(shape, order);
        long[] permutedStrides = new long[order.length];
        Arrays.setAll(permutedStrides, axis -> strides[order[axis]]);
        return new View(buffer, offset, permuted, permutedStrides);
    }

    public View slice(int axis, int start, int count, int step) {
        require(start >= 0 && step > 0 && start + (count - 1L) * step < shape[axis], "a slice inside its axis");
        long[] sliced = strides.clone();
        sliced[axis] *= step;
        return new View(buffer, offset + start * strides[axis], Shapes.withSize(shape, axis, count), sliced);
    }

    /** Broadcasts to {@code target}. */
    public View expand(int[] target) {
        require(Arrays.equals(Shapes.broadcast(shape, target), target), "a shape that broadcasts to the target");
        long[] expanded = new long[target.length];
        System.arraycopy(strides, 0, expanded, target.length - shape.length, shape.length);
        return new View(buffer, offset, target, expanded);
    }

    /** The inverse of {@link #expand}: each broadcast axis gets the size 1. */
    public View compact() {
        int[] compacted = new int[shape.length];
        Arrays.setAll(compacted, axis -> strides[axis] == 0 ? 1 : shape[axis]);
        return new View(buffer, offset, compacted, strides.clone());
    }

    /** The same elements in row-major order with another shape, or null if no strides describe that. */
    public @Nullable View tryReshape(int... target) {
        require(Shapes.countElements(target) == elementCount, "a reshape to the same number of elements");
        long[] reshaped = new long[target.length];
        int source = shape.length - 1;
        // The innermost source axes that are not yet used up, as one axis.
        long remaining = 1;
        long stride = 0;
        for (int axis = target.length - 1; axis >= 0; axis--) {
            for (; remaining % target[axis] != 0; source--) {
                if (remaining == 1) {
                    stride = strides[source];
                } else if (shape[source] > 1 && strides[source] != stride * remaining) {
                    return null;
                }
                remaining *= shape[source];
            }
            reshaped[axis] = stride;
            stride *= target[axis];
            remaining /= target[axis];
        }
        return new View(buffer, offset, target, reshaped);
    }

    /** For a reshape that is known to need no copy. */
    public View reshape(int... target) {
        return Objects.requireNonNull(tryReshape(target), "the strides do not allow this reshape");
    }

    /** The axes from the outermost in memory to the innermost, with broadcast axes and those of size 1 first. */
    public int[] findMemoryOrder() {
        int[] order = Shapes.createIdentity(shape.length);
        for (int i = 1; i < order.length; i++) {
            for (int j = i; j > 0 && isOutside(order[j], order[j - 1]); j--) {
                int outer = order[j];
                order[j] = order[j - 1];
                order[j - 1] = outer;
            }
        }
        return order;
    }

    private boolean isOutside(int axis, int other) {
        return strides[other] != 0 && (strides[axis] == 0 || strides[axis] > strides[other]);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof View that
                && buffer.equals(that.buffer)
                && offset == that.offset
                && Arrays.equals(shape, that.shape)
                && Arrays.equals(strides, that.strides);
    }

    @Override
    public int hashCode() {
        return (buffer.hashCode() * 31 + Long.hashCode(offset)) * 31 + Arrays.hashCode(shape);
    }

    @Override
    public String toString() {
        return dtype() + Arrays.toString(shape);
    }
}
