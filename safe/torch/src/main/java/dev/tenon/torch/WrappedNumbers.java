package dev.tenon.torch;

import dev.tenon.DType;
import dev.tenon.Tensor;
import java.util.Set;

/**
 * Python passes the 2 of {@code x * 2} as a tensor of rank 0. This does the same, because most of the overloads that
 * take the number itself refuse named tensors.
 */
final class WrappedNumbers {
    private static final Set<String> ARITHMETIC =
            Set.of("add", "sub", "subtract", "mul", "multiply", "div", "divide", "true_divide", "floor_divide");

    private WrappedNumbers() {}

    static boolean appliesTo(String operator) {
        return ARITHMETIC.contains(operator.endsWith("_") ? operator.substring(0, operator.length() - 1) : operator);
    }

    /** Beside a tensor of higher rank, one of rank 0 decides the dtype only if it is a float and the other is not. */
    static Object[] wrap(Object[] arguments) {
        if (arguments.length < 2
                || !(arguments[0] instanceof NamedTensor self)
                || self.tensor().rank() == 0) {
            return arguments;
        }
        Object[] wrapped = arguments.clone();
        DType dtype = self.tensor().dtype();
        if (arguments[1] instanceof Boolean flag) {
            wrapped[1] = Tensor.scalar(flag);
        } else if (Formal.isWhole(arguments[1])) {
            wrapped[1] = Tensor.scalar(((Number) arguments[1]).longValue());
        } else if (Formal.isReal(arguments[1])) {
            Number real = (Number) arguments[1];
            wrapped[1] = dtype.isFloatingPoint() || dtype.isComplex()
                    ? Tensor.scalar(real.doubleValue())
                    : Tensor.scalar(real.floatValue());
        }
        return wrapped;
    }
}
