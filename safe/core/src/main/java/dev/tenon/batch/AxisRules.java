package dev.tenon.batch;

import static dev.tenon.batch.TensorValue.SHARED;
import static dev.tenon.batch.TensorValue.UNKNOWN;
import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue.Count;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The rules for operators that work along chosen axes. Each requires that those are not the batch axis. */
public final class AxisRules {
    private AxisRules() {}

    /** An operator that mixes elements along {@code axes} and keeps the shape, such as a softmax. */
    public static TensorValue mixAlong(TensorValue input, long... axes) {
        Arrays.stream(axes).forEach(input::resolveFreeAxis);
        return input;
    }

    /** {@link #mixAlong} every axis from {@code start} on. */
    public static TensorValue mixFrom(TensorValue input, long start) {
        require(input.batchAxis() < input.resolveAxis(start));
        return input;
    }

    /** An operator that mixes elements along {@code axis}, and gives it {@code size}. */
    public static TensorValue resize(TensorValue input, long axis, long size) {
        long[] shape = input.shape().clone();
        shape[input.resolveFreeAxis(axis)] = Math.max(size, UNKNOWN);
        return new TensorValue(shape, input.batchAxis(), input.outerSize());
    }

    /** Like {@link #resize(TensorValue, long, long)}, for a size that must not depend on the rows. */
    public static TensorValue resize(TensorValue input, long axis, AbstractValue size) {
        return resize(input, axis, size.equals(TensorValue.SCALAR) ? UNKNOWN : size.asLong());
    }

    /** A convolution or pooling window along {@code axis}; {@code padding} is that of both ends together. */
    public static TensorValue slideWindow(TensorValue input, long axis, long extent, long stride, long padding) {
        long size = input.shape()[input.resolveAxis(axis)];
        require(stride > 0);
        return resize(input, axis, size == UNKNOWN || extent < 0 ? UNKNOWN : (size + padding - extent) / stride + 1);
    }

    public static TensorValue pad(TensorValue input, long axis, AbstractValue before, AbstractValue after) {
        if (before.equals(Count.of(0)) && after.equals(Count.of(0))) {
            return input;
        }
        require(before.asTensor().isShared() && after.asTensor().isShared());
        return resize(input, axis, CountRules.add(input.getSize(axis), CountRules.add(before, after)));
    }

    public static TensorValue reduce(TensorValue input, long[] axes, boolean keepsAxes) {
        TensorValue result = input;
        for (int axis : Arrays.stream(axes)
                .mapToInt(input::resolveAxis)
                .distinct()
                .map(axis -> -axis)
                .sorted()
                .toArray()) {
            result = keepsAxes ? resize(result, -axis, 1) : removeAxis(result, -axis);
        }
        return result;
    }

    public static TensorValue reduceAll(TensorValue input, boolean keepsAxes) {
        return reduce(input, LongStream.range(0, input.rank()).toArray(), keepsAxes);
    }

    /** Selects one index of {@code axis}. */
    public static TensorValue removeAxis(TensorValue input, long axis) {
        int removed = input.resolveFreeAxis(axis);
        long[] shape = IntStream.range(0, input.rank())
                .filter(i -> i != removed)
                .mapToLong(i -> input.shape()[i])
                .toArray();
        return new TensorValue(shape, input.batchAxis() - (input.batchAxis() > removed ? 1 : 0), input.outerSize());
    }

    /** Repeats {@code input} along a new axis, whose index in the result is {@code axis}. */
    public static TensorValue insertAxis(TensorValue input, long axis, long size) {
        int inserted = (int) (axis < 0 ? axis + input.rank() + 1 : axis);
        require(inserted >= 0 && inserted <= input.rank());
        long[] shape = IntStream.rangeClosed(0, input.rank())
                .mapToLong(i -> i == inserted ? size : input.shape()[i < inserted ? i : i - 1])
                .toArray();
        return new TensorValue(shape, input.batchAxis() + (input.batchAxis() >= inserted ? 1 : 0), input.outerSize());
    }

    /** Removes those of {@code axes} that have size 1. The batch axis would be one of them for a single row. */
    public static TensorValue squeeze(TensorValue input, long[] axes) {
        require(Arrays.stream(axes).allMatch(axis -> input.shape()[input.resolveFreeAxis(axis)] != UNKNOWN));
        return reduce(
                input,
                Arrays.stream(axes)
                        .filter(axis -> input.shape()[input.resolveAxis(axis)] == 1)
                        .toArray(),
                false);
    }

    /** A Python slice with a positive step; None stands for an end. The batch axis can only be taken whole. */
    public static TensorValue slice(TensorValue input, long axis, AbstractValue start, AbstractValue end, long step) {
        require(step > 0);
        boolean reachesEnd = end.isNone()
                || (end instanceof Count count
                        && (count.equals(input.getSize(axis))
                                || (!count.perRow() && count.value() >= Integer.MAX_VALUE)));
        if ((start.isNone() || start.equals(Count.of(0))) && reachesEnd && step == 1) {
            return input;
        }
        long size = input.shape()[input.resolveFreeAxis(axis)];
        require(start.asTensor().isShared() && end.asTensor().isShared());
        if (size == UNKNOWN || start instanceof TensorValue || end instanceof TensorValue) {
            return resize(input, axis, UNKNOWN);
        }
        long length = (reachesEnd ? size : clampIndex(end.asLong(), size))
                - (start.isNone() ? 0 : clampIndex(start.asLong(), size));
        return resize(input, axis, Math.ceilDiv(Math.max(0, length), step));
    }

    /** Resolves a negative index, and limits it to an axis of {@code size}. */
    public static int clampIndex(long index, long size) {
        return Math.toIntExact(Math.clamp(index < 0 ? index + size : index, 0, size));
    }

    /** Splits {@code axis} into parts of {@code sizes}. */
    public static List<AbstractValue> split(TensorValue input, long axis, List<AbstractValue> sizes) {
        return sizes.stream()
                .<AbstractValue>map(size -> resize(input, axis, size))
                .toList();
    }

    public static TensorValue concat(List<AbstractValue> parts, long axis) {
        List<TensorValue> tensors = parts.stream().map(AbstractValue::asTensor).toList();
        TensorValue first = tensors.getFirst();
        AbstractValue size = Count.of(0);
        for (TensorValue part : tensors) {
            require(part.rank() == first.rank() && part.batchAxis() == first.batchAxis());
            require(part.batchAxis() == SHARED || part.hasSameRows(first));
            size = CountRules.add(size, part.getSize(axis));
        }
        return resize(first, axis, size);
    }

    public static TensorValue stack(List<AbstractValue> parts, long axis) {
        return concat(
                parts.stream()
                        .<AbstractValue>map(part -> insertAxis(part.asTensor(), axis, 1))
                        .toList(),
                axis);
    }
}
