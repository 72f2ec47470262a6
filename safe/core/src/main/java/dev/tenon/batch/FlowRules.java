package dev.tenon.batch;

import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.Mixed;
import dev.tenon.batch.AbstractValue.RowCondition;
import dev.tenon.batch.AbstractValue.Sequence;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;

/** How values flow through operators, branches and loops, and what the outputs prove. */
public final class FlowRules {
    private static final int MAX_ITERATIONS = 16;

    private FlowRules() {}

    /**
     * The outputs of one operator: what {@code rule} returns, or else {@link Mixed}, which names the operator that
     * mixed an input or, if none is mixed, this one.
     */
    public static List<AbstractValue> applyRule(
            String operator, List<AbstractValue> inputs, int outputCount, Supplier<List<AbstractValue>> rule) {
        try {
            List<AbstractValue> outputs = rule.get();
            if (outputs.size() == outputCount) {
                return outputs;
            }
        } catch (UnprovenException | ArithmeticException | IndexOutOfBoundsException | NoSuchElementException _) {
            // The last three come from operands that the operator itself would refuse.
        }
        Mixed cause = findMixed(new Sequence(inputs));
        return Collections.nCopies(outputCount, cause != null ? cause : new Mixed(operator));
    }

    /** The first {@link Mixed} in {@code value}, at any depth. */
    public static @Nullable Mixed findMixed(AbstractValue value) {
        for (AbstractValue item : getItems(value)) {
            if (findMixed(item) instanceof Mixed mixed) {
                return mixed;
            }
        }
        return value instanceof Mixed mixed ? mixed : null;
    }

    /** Whether a condition or a trip count is the same in a batch as for each of its rows alone. */
    public static boolean isShared(AbstractValue value) {
        return (value instanceof Count count && !count.perRow())
                || (value instanceof TensorValue tensor && tensor.isShared());
    }

    /** Like {@link #isShared}, but also true for a constant string. */
    public static boolean isSharedText(AbstractValue value) {
        return value instanceof AbstractValue.Literal(String _) || isShared(value);
    }

    /** Whether {@code condition} is {@code value} for each row alone if it is for the batch. */
    public static boolean holdsForEachRow(AbstractValue condition, boolean value) {
        return isShared(condition) || condition.equals(new RowCondition(value));
    }

    /** Whether all elements are true, if {@code isAll}, or else whether any is. */
    public static AbstractValue reduceCondition(TensorValue input, boolean isAll) {
        return input.isShared() ? TensorValue.SCALAR : new RowCondition(isAll);
    }

    public static AbstractValue negate(AbstractValue condition) {
        return switch (condition) {
            case RowCondition(boolean value) -> new RowCondition(!value);
            case Count count -> Count.of(count.value() == 0);
            default -> condition.asTensor();
        };
    }

    /** What holds for both lists of values, of which a shared condition of {@code operator} picks one. */
    public static List<AbstractValue> merge(String operator, List<AbstractValue> left, List<AbstractValue> right) {
        UnprovenException.require(left.size() == right.size());
        return IntStream.range(0, left.size())
                .mapToObj(i -> merge(operator, left.get(i), right.get(i)))
                .toList();
    }

    private static AbstractValue merge(String operator, AbstractValue left, AbstractValue right) {
        if (left instanceof AbstractValue.Unset || right instanceof AbstractValue.Unset) {
            return left instanceof AbstractValue.Unset ? right : left;
        }
        if (left instanceof Mixed || (left.equals(right) && !(left instanceof Sequence))) {
            return left;
        }
        if (left instanceof Sequence a
                && right instanceof Sequence b
                && a.items().size() == b.items().size()) {
            return new Sequence(merge(operator, a.items(), b.items()));
        }
        if ((left instanceof AbstractValue.Literal || right instanceof AbstractValue.Literal)
                && isSharedText(left)
                && isSharedText(right)) {
            return TensorValue.SCALAR;
        }
        return applyRule(operator, List.of(left, right), 1, () -> {
                    UnprovenException.require(!(left instanceof Sequence)
                            && !(right instanceof Sequence)
                            && !(left instanceof AbstractValue.Literal)
                            && !(right instanceof AbstractValue.Literal));
                    TensorValue a = left.asTensor();
                    TensorValue b = right.asTensor();
                    UnprovenException.require(a.rank() == b.rank()
                            && a.batchAxis() == b.batchAxis()
                            && (a.isShared() || a.hasSameRows(b)));
                    long[] shape = a.shape().clone();
                    Arrays.setAll(shape, axis -> shape[axis] == b.shape()[axis] ? shape[axis] : TensorValue.UNKNOWN);
                    return List.of(new TensorValue(shape, a.batchAxis(), a.outerSize()));
                })
                .getFirst();
    }

    /** What holds for a loop's values after any number of iterations of {@code body}. */
    public static List<AbstractValue> findFixedPoint(
            String operator, List<AbstractValue> initial, UnaryOperator<List<AbstractValue>> body) {
        List<AbstractValue> values = initial;
        for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
            List<AbstractValue> next = merge(operator, values, body.apply(values));
            if (next.equals(values)) {
                return values;
            }
            values = next;
        }
        throw new UnprovenException();
    }

    /** For {@link dev.tenon.Backend.Executable#findBatchObstacles}: each output, or its items, must have one row for each. */
    public static Map<String, String> findObstacles(List<String> names, List<AbstractValue> outputs) {
        Map<String, String> obstacles = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            if (findMixed(outputs.get(i)) instanceof Mixed(String operator)) {
                obstacles.put(names.get(i), operator + " may mix its rows");
            } else if (!hasOneRowEach(outputs.get(i))) {
                obstacles.put(names.get(i), "its first axis is not the batch axis");
            }
        }
        return obstacles;
    }

    private static boolean hasOneRowEach(AbstractValue value) {
        if (value instanceof TensorValue tensor) {
            return tensor.batchAxis() == 0 && tensor.shape()[0] == 1;
        }
        Collection<AbstractValue> items = getItems(value);
        return items.isEmpty() ? value.isNone() : items.stream().allMatch(FlowRules::hasOneRowEach);
    }

    private static Collection<AbstractValue> getItems(AbstractValue value) {
        return switch (value) {
            case Sequence sequence -> sequence.items();
            case AbstractValue.Dictionary dictionary -> dictionary.entries().values();
            default -> List.of();
        };
    }
}
