package dev.tenon.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue.Count;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;

/** Arithmetic on sizes. Operands that are not both counts get the rule for elementwise operators. */
public final class CountRules {
    private static final List<IntPredicate> COMPARISONS = List.of(
            sign -> sign == 0,
            sign -> sign != 0,
            sign -> sign < 0,
            sign -> sign <= 0,
            sign -> sign > 0,
            sign -> sign >= 0);

    private CountRules() {}

    /** Gives {@code action} the rules for ==, !=, &lt;, &lt;=, &gt; and &gt;=, under {@code names} in that order. */
    public static void forEachComparison(List<String> names, BiConsumer<String, BinaryOperator<AbstractValue>> action) {
        for (int i = 0; i < COMPARISONS.size(); i++) {
            IntPredicate holds = COMPARISONS.get(i);
            action.accept(names.get(i), (left, right) -> compare(left, right, holds));
        }
    }

    public static AbstractValue add(AbstractValue left, AbstractValue right) {
        if (left instanceof Count a && right instanceof Count b) {
            require(a.perRow() == b.perRow() || a.value() == 0 || b.value() == 0);
            return create(Math.addExact(a.value(), b.value()), a.perRow() || b.perRow());
        }
        return broadcast(left, right);
    }

    public static AbstractValue subtract(AbstractValue left, AbstractValue right) {
        return add(left, multiply(right, Count.of(-1)));
    }

    public static AbstractValue multiply(AbstractValue left, AbstractValue right) {
        if (left instanceof Count a && right instanceof Count b) {
            require(!a.perRow() || !b.perRow());
            return create(Math.multiplyExact(a.value(), b.value()), a.perRow() || b.perRow());
        }
        return broadcast(left, right);
    }

    public static AbstractValue multiplyAll(List<AbstractValue> factors) {
        return factors.stream().reduce(Count.of(1), CountRules::multiply);
    }

    public static AbstractValue floorDivide(AbstractValue left, AbstractValue right) {
        if (left instanceof Count a && right instanceof Count b) {
            require(a.perRow() == b.perRow() || (a.perRow() && a.value() % b.value() == 0));
            return create(Math.floorDiv(a.value(), b.value()), a.perRow() && !b.perRow());
        }
        return broadcast(left, right);
    }

    public static AbstractValue floorModulo(AbstractValue left, AbstractValue right) {
        return left instanceof Count && right instanceof Count
                ? subtract(left, multiply(floorDivide(left, right), right))
                : broadcast(left, right);
    }

    /** Whether {@code holds} accepts the sign of {@code left - right}. */
    public static AbstractValue compare(AbstractValue left, AbstractValue right, IntPredicate holds) {
        if (!(left instanceof Count a) || !(right instanceof Count b)) {
            return broadcast(left, right);
        }
        int signForOneRow = Long.compare(a.value(), b.value());
        int slope = Long.compare(a.perRow() ? a.value() : 0, b.perRow() ? b.value() : 0);
        int signForManyRows = slope == 0 ? signForOneRow : slope;
        boolean forOneRow = holds.test(signForOneRow);
        if (forOneRow != holds.test(signForManyRows)) {
            // The result changes once as rows are added, so a batch that keeps it has only parts that keep it.
            return new AbstractValue.RowCondition(forOneRow);
        }
        require(signForOneRow * signForManyRows >= 0 || holds.test(0) == forOneRow);
        return Count.of(forOneRow);
    }

    public static AbstractValue max(AbstractValue left, AbstractValue right) {
        return compare(left, right, sign -> sign >= 0) instanceof Count isLeft
                ? isLeft.value() != 0 ? left : right
                : broadcast(left, right);
    }

    public static AbstractValue min(AbstractValue left, AbstractValue right) {
        return compare(left, right, sign -> sign <= 0) instanceof Count isLeft
                ? isLeft.value() != 0 ? left : right
                : broadcast(left, right);
    }

    /** The integers from {@code start} up to {@code end}. */
    public static AbstractValue createRange(AbstractValue start, AbstractValue end, AbstractValue step) {
        if (end.equals(new Count(1, true)) && start.equals(Count.of(0)) && step.equals(Count.of(1))) {
            return new AbstractValue.RowIndex(TensorValue.filled(List.of(end)));
        }
        require(ShapeRules.broadcast(List.of(start, end, step)).isShared());
        return start instanceof Count && end instanceof Count && step instanceof Count
                ? TensorValue.shared(
                        Math.max(0, Math.ceilDiv(subtract(end, start).asLong(), step.asLong())))
                : TensorValue.shared(TensorValue.UNKNOWN);
    }

    private static Count create(long value, boolean perRow) {
        return new Count(value, perRow && value != 0);
    }

    private static AbstractValue broadcast(AbstractValue left, AbstractValue right) {
        return ShapeRules.broadcast(List.of(left, right));
    }
}
