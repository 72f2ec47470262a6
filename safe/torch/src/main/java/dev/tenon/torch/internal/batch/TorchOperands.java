package dev.tenon.torch.internal.batch;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.Operands;
import dev.tenon.batch.TensorValue;
import dev.tenon.batch.UnprovenException;
import dev.tenon.torch.internal.boxed.Schema;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** An operator's inputs, also by the names in its schema. A name that the overload lacks fails the rule. */
final class TorchOperands extends Operands {
    private final @Nullable Schema schema;
    final int outputCount;

    TorchOperands(@Nullable Schema schema, List<AbstractValue> values, int outputCount) {
        super(values);
        this.schema = schema;
        this.outputCount = outputCount;
    }

    TensorValue self() {
        return getTensor(0);
    }

    boolean has(String name) {
        return schema != null && schema.indexOf(name) >= 0;
    }

    /** Whether the overload has this argument, and it is not None. */
    boolean isGiven(String name) {
        return has(name) && !get(name).isNone();
    }

    AbstractValue get(String name) {
        if (schema == null || !has(name)) {
            throw new UnprovenException();
        }
        return get(schema.indexOf(name));
    }

    long getLong(String name) {
        return get(name).asLong();
    }

    boolean isTrue(String name) {
        return isGiven(name) && getLong(name) != 0;
    }

    /** Item {@code index} of a list in which one item may stand for all. */
    long getItem(String name, int index) {
        long[] values = get(name).asLongs();
        return values[values.length == 1 ? 0 : index];
    }

    String getString(String name) {
        if (get(name) instanceof AbstractValue.Literal(String text)) {
            return text;
        }
        throw new UnprovenException();
    }
}
