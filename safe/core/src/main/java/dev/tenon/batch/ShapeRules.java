package dev.tenon.batch;

import static dev.tenon.batch.TensorValue.SHARED;
import static dev.tenon.batch.TensorValue.UNKNOWN;
import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue.Count;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** The rules for operators that broadcast, reshape or transpose, and so can move the batch axis. */
public final class ShapeRules {
    private static final Count INFERRED = Count.of(-1);

    private ShapeRules() {}

    /** An elementwise operator. Rows must meet their own rows, or a shared axis of size 1. */
    public static TensorValue broadcast(List<? extends AbstractValue> operands) {
        TensorValue result = TensorValue.SCALAR;
        for (AbstractValue operand : operands) {
            TensorValue next = operand.asTensor();
            result = broadcastPair(prependAxes(result, next.rank()), prependAxes(next, result.rank()));
        }
        return result;
    }

    private static TensorValue broadcastPair(TensorValue left, TensorValue right) {
        TensorValue rows = left.isShared() ? right : left;
        TensorValue other = left.isShared() ? left : right;
        require(rows.isShared()
                || (other.isShared()
                        ? other.shape()[rows.batchAxis()] == 1
                        : other.batchAxis() == rows.batchAxis() && other.hasSameRows(rows)));
        long[] shape = new long[left.rank()];
        Arrays.setAll(shape, axis -> {
            long a = left.shape()[axis];
            long b = right.shape()[axis];
            return a == 1 || (a == UNKNOWN && b != 1) ? b : a;
        });
        return new TensorValue(shape, rows.batchAxis(), rows.outerSize());
    }

    private static TensorValue prependAxes(TensorValue input, int rank) {
        return input.rank() >= rank ? input : prependAxes(AxisRules.insertAxis(input, 0, 1), rank);
    }

    /** Broadcasts to {@code sizes}, in which -1 keeps a size. */
    public static TensorValue expand(TensorValue input, List<AbstractValue> sizes) {
        TensorValue target = TensorValue.filled(sizes.stream()
                .map(size -> size.equals(INFERRED) ? Count.of(1) : size)
                .toList());
        TensorValue padded = prependAxes(input, target.rank());
        boolean keepsRows = !padded.isShared() && padded.batchAxis() == target.batchAxis();
        return broadcast(List.of(
                padded, keepsRows ? new TensorValue(target.shape(), target.batchAxis(), padded.outerSize()) : target));
    }

    /** Repeats each axis. Only a shared axis of size 1 can be repeated for each row. */
    public static TensorValue tile(TensorValue input, List<AbstractValue> repeats) {
        TensorValue result = prependAxes(input, repeats.size());
        for (int i = 0; i < repeats.size(); i++) {
            int axis = result.rank() - repeats.size() + i;
            if (repeats.get(i) instanceof Count count && count.perRow()) {
                List<AbstractValue> sizes = new ArrayList<>(result.getSizes());
                require(sizes.set(axis, count).equals(Count.of(1)));
                result = expand(result, sizes);
            } else if (!repeats.get(i).equals(Count.of(1))) {
                result = AxisRules.resize(result, axis, CountRules.multiply(result.getSize(axis), repeats.get(i)));
            }
        }
        return result;
    }

    /** Reshapes in row-major order to {@code sizes}, in which one may be -1. The rows must stay within one axis. */
    public static TensorValue reshape(TensorValue input, List<AbstractValue> sizes) {
        List<AbstractValue> resolved = new ArrayList<>(sizes);
        int inferredAxis = sizes.indexOf(INFERRED);
        if (inferredAxis >= 0) {
            resolved.set(inferredAxis, Count.of(1));
            TensorValue rest = TensorValue.filled(resolved);
            long total = input.multiplySizes(0, input.rank());
            long divisor = rest.multiplySizes(0, rest.rank());
            boolean isKnown = total != UNKNOWN && divisor > 0;
            require(!isKnown || total % divisor == 0);
            resolved.set(
                    inferredAxis,
                    isKnown ? new Count(total / divisor, !input.isShared() && rest.isShared()) : TensorValue.SCALAR);
        }
        TensorValue target = TensorValue.filled(resolved);
        require(target.isShared() == input.isShared());
        if (input.isShared()) {
            return target;
        }
        long before = input.multiplySizes(0, input.batchAxis());
        long targetBefore = target.multiplySizes(0, target.batchAxis());
        require(before > 0 && targetBefore > 0 && before * input.outerSize() % targetBefore == 0);
        long outerSize = before * input.outerSize() / targetBefore;
        require(target.shape()[target.batchAxis()] % outerSize == 0);
        return new TensorValue(target.shape(), target.batchAxis(), outerSize);
    }

    /** Replaces the axes from {@code first} to {@code last}, inclusive, with axes of {@code sizes}. */
    public static TensorValue reshapeAxes(TensorValue input, long first, long last, List<AbstractValue> sizes) {
        List<AbstractValue> all = new ArrayList<>(input.getSizes());
        List<AbstractValue> replaced = all.subList(input.resolveAxis(first), input.resolveAxis(last) + 1);
        replaced.clear();
        replaced.addAll(sizes);
        return reshape(input, all);
    }

    public static TensorValue permute(TensorValue input, long[] order) {
        int[] axes = Arrays.stream(order).mapToInt(input::resolveAxis).toArray();
        require(axes.length == input.rank() && Arrays.stream(axes).distinct().count() == axes.length);
        long[] shape = new long[axes.length];
        int batchAxis = SHARED;
        for (int axis = 0; axis < axes.length; axis++) {
            shape[axis] = input.shape()[axes[axis]];
            batchAxis = axes[axis] == input.batchAxis() ? axis : batchAxis;
        }
        return new TensorValue(shape, batchAxis, input.outerSize());
    }

    public static TensorValue transpose(TensorValue input, long first, long second) {
        long[] order = LongStream.range(0, input.rank()).toArray();
        order[input.resolveAxis(first)] = second;
        order[input.resolveAxis(second)] = first;
        return permute(input, order);
    }
}
