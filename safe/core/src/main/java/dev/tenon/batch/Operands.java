package dev.tenon.batch;

import dev.tenon.batch.AbstractValue.Sequence;
import java.util.BitSet;
import java.util.List;

/** The inputs of one operator. Those that its rule doesn't read must not depend on the rows. Not thread-safe. */
public class Operands {
    private final List<AbstractValue> values;
    private final BitSet readIndices = new BitSet();

    public Operands(List<AbstractValue> values) {
        this.values = values;
    }

    public final int size() {
        return values.size();
    }

    public final AbstractValue get(int index) {
        readIndices.set(index);
        return values.get(index);
    }

    public final TensorValue getTensor(int index) {
        return get(index).asTensor();
    }

    /** The inputs from {@code start} up to {@code end}. */
    public final List<AbstractValue> getRange(int start, int end) {
        readIndices.set(start, end);
        return values.subList(start, end);
    }

    public final List<AbstractValue> getAll() {
        return getRange(0, size());
    }

    /** Returns the rule's {@code outputs}, after checking the inputs that it didn't read. */
    public final List<AbstractValue> confirm(List<AbstractValue> outputs) {
        for (int index = readIndices.nextClearBit(0); index < size(); index = readIndices.nextClearBit(index + 1)) {
            UnprovenException.require(isIndependent(values.get(index)));
        }
        return outputs;
    }

    private static boolean isIndependent(AbstractValue value) {
        return value instanceof Sequence(List<AbstractValue> items)
                ? items.stream().allMatch(Operands::isIndependent)
                : value instanceof AbstractValue.Literal || FlowRules.isShared(value);
    }
}
