package dev.tenon.batch;

import dev.tenon.DType;
import dev.tenon.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** What the analysis knows about one value of a graph, for every row count from 1 up. */
public sealed interface AbstractValue
        permits TensorValue,
                AbstractValue.Count,
                AbstractValue.Sequence,
                AbstractValue.Literal,
                AbstractValue.Mixed,
                AbstractValue.RowIndex,
                AbstractValue.RowCondition,
                AbstractValue.Dictionary,
                AbstractValue.Unset {
    /** The longest integer vector whose elements are tracked. */
    int MAX_TRACKED_LENGTH = 64;

    /** An integer or boolean: {@code value}, times the row count if {@code perRow}. */
    record Count(long value, boolean perRow) implements AbstractValue {
        public static Count of(long value) {
            return new Count(value, false);
        }

        public static Count of(boolean value) {
            return of(value ? 1 : 0);
        }
    }

    /** A list, a tuple, or an integer tensor with tracked elements. */
    record Sequence(List<AbstractValue> items) implements AbstractValue {}

    /** A constant other than a number or a tensor, such as a string or None. */
    record Literal(@Nullable Object value) implements AbstractValue {}

    /** A value that may depend on other rows, on a row's position or on the row count, because of {@code operator}. */
    record Mixed(String operator) implements AbstractValue {}

    /** The positions of the rows, in the shape {@code layout}. It is {@link Mixed} for all but indexing the batch axis. */
    record RowIndex(TensorValue layout) implements AbstractValue {}

    /** A boolean that is {@code value} for a batch only if it is {@code value} for each of its rows alone. */
    record RowCondition(boolean value) implements AbstractValue {}

    /** A variable, or the element of a list, to which nothing has been written yet. */
    record Unset() implements AbstractValue {}

    /** A dict with known keys. */
    record Dictionary(Map<AbstractValue, AbstractValue> entries) implements AbstractValue {}

    /** An input whose first axis is joined if {@code isBatched}, or else an input or constant that all rows share. */
    static AbstractValue of(Tensor tensor, boolean isBatched) {
        long[] shape = tensor.shape();
        if (isBatched) {
            shape[0] = 1;
            return new TensorValue(shape, 0, 1);
        }
        if (!isTracked(tensor)) {
            return TensorValue.shared(shape);
        }
        long[] values = tensor.cast(DType.INT64).toLongArray();
        return nest(values, shape);
    }

    /** Whether {@link #of} depends on the elements of a shared tensor, and not only on its shape. */
    static boolean isTracked(Tensor tensor) {
        return (tensor.dtype() == DType.INT32 || tensor.dtype() == DType.INT64 || tensor.dtype() == DType.BOOL)
                && tensor.size() <= MAX_TRACKED_LENGTH
                && (tensor.size() > 0 ? tensor.rank() <= 2 : tensor.rank() == 1);
    }

    private static AbstractValue nest(long[] values, long[] shape) {
        if (shape.length == 0) {
            return Count.of(values[0]);
        }
        long[] itemShape = Arrays.copyOfRange(shape, 1, shape.length);
        int stride = shape[0] == 0 ? 0 : (int) (values.length / shape[0]);
        return new Sequence(IntStream.range(0, (int) shape[0])
                .mapToObj(i -> nest(Arrays.copyOfRange(values, i * stride, (i + 1) * stride), itemShape))
                .toList());
    }

    /** This as an operand of a tensor rule. */
    default TensorValue asTensor() {
        return switch (this) {
            case TensorValue tensor -> tensor;
            case Count count when !count.perRow() -> TensorValue.SCALAR;
            case Literal(Object value) when value == null || value instanceof String -> TensorValue.SCALAR;
            case Sequence(List<AbstractValue> items) ->
                items.isEmpty() ? TensorValue.shared(0) : AxisRules.stack(items, 0);
            default -> throw new UnprovenException();
        };
    }

    /** This as an integer that is the same for every row count. */
    default long asLong() {
        if (this instanceof Count(long value, boolean perRow) && !perRow) {
            return value;
        }
        throw new UnprovenException();
    }

    /** The items of a sequence, or else this alone. */
    default List<AbstractValue> asList() {
        return this instanceof Sequence sequence ? sequence.items() : List.of(this);
    }

    /** {@link #asLong} of each of {@link #asList}. */
    default long[] asLongs() {
        return asList().stream().mapToLong(AbstractValue::asLong).toArray();
    }

    default boolean isNone() {
        return this instanceof Literal literal && literal.value() == null;
    }
}
