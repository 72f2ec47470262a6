package dev.tenon.tensorflow.internal.eager;

import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import dev.tenon.tensorflow.internal.DataTypes;

/**
 * A {@code TFE_TensorHandle} that a scope owns. An op's operands are these and {@link Tensor}s.
 *
 * @param variableType the type of the variable that this is the resource of, or 0
 * @param elementCount for the scheduler's estimates; 0 for the result of a queued op
 */
public record Handle(long address, int dataType, int variableType, long elementCount) {
    static long countElements(Object[] operands) {
        long count = 0;
        for (Object operand : operands) {
            count += operand instanceof Handle handle ? handle.elementCount : ((Tensor) operand).size();
        }
        return count;
    }

    static int dataType(Object operand) {
        return operand instanceof Handle handle
                ? handle.dataType
                : DataTypes.code(((Tensor) Checks.requireNonNull(operand, "An input")).dtype());
    }

    static int variableType(Object operand) {
        return operand instanceof Handle handle ? handle.variableType : 0;
    }
}
