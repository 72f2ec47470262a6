package dev.tenon.batch;

import static dev.tenon.batch.UnprovenException.require;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/**
 * A tensor that all rows share, or one in which each element is what its own row would give alone. Immutable.
 *
 * @param shape the sizes, with {@link #UNKNOWN} for one that is not known but doesn't depend on the rows; the batch
 *     axis has its size for one row, which is always known
 * @param batchAxis the axis that grows with the row count, or {@link #SHARED}
 * @param outerSize the batch axis is a flattened {@code [outerSize, rowCount, rest]}
 */
@SuppressWarnings("ArrayRecordComponent") // never written, and equals compares its elements
public record TensorValue(long[] shape, int batchAxis, long outerSize) implements AbstractValue {
    public static final long UNKNOWN = -1;
    public static final int SHARED = -1;

    /** A number that all rows share. */
    public static final TensorValue SCALAR = shared();

    public static TensorValue shared(long... shape) {
        return new TensorValue(shape, SHARED, 1);
    }

    /** A tensor of one repeated value, whose sizes are {@code sizes}. */
    public static TensorValue filled(List<AbstractValue> sizes) {
        long[] shape = new long[sizes.size()];
        int batchAxis = SHARED;
        for (int axis = 0; axis < shape.length; axis++) {
            if (sizes.get(axis) instanceof Count(long value, boolean perRow)) {
                require(value >= 0 && (!perRow || (batchAxis == SHARED && value > 0)));
                batchAxis = perRow ? axis : batchAxis;
                shape[axis] = value;
            } else {
                require(sizes.get(axis).equals(SCALAR));
                shape[axis] = UNKNOWN;
            }
        }
        return new TensorValue(shape, batchAxis, 1);
    }

    public int rank() {
        return shape.length;
    }

    public boolean isShared() {
        return batchAxis == SHARED;
    }

    /** Resolves a negative axis. */
    public int resolveAxis(long axis) {
        require(axis >= -rank() && axis < rank());
        return (int) (axis < 0 ? axis + rank() : axis);
    }

    /** Resolves an axis that must not be the batch axis. */
    public int resolveFreeAxis(long axis) {
        int resolved = resolveAxis(axis);
        require(resolved != batchAxis);
        return resolved;
    }

    public AbstractValue getSize(long axis) {
        int resolved = resolveAxis(axis);
        return shape[resolved] == UNKNOWN ? SCALAR : new Count(shape[resolved], resolved == batchAxis);
    }

    public List<AbstractValue> getSizes() {
        return IntStream.range(0, rank()).mapToObj(this::getSize).toList();
    }

    /** The product of the sizes from {@code start} up to {@code end}, for one row, or {@link #UNKNOWN}. */
    long multiplySizes(int start, int end) {
        return Arrays.stream(shape, start, end)
                .reduce(1, (a, b) -> a == UNKNOWN || b == UNKNOWN ? UNKNOWN : Math.multiplyExact(a, b));
    }

    /** Whether the two batch axes put each row in the same positions. */
    boolean hasSameRows(TensorValue other) {
        return shape[batchAxis] == other.shape[other.batchAxis] && outerSize == other.outerSize;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TensorValue that
                && batchAxis == that.batchAxis
                && outerSize == that.outerSize
                && Arrays.equals(shape, that.shape);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(shape) + batchAxis;
    }
}
