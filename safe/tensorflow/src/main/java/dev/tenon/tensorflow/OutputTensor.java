package dev.tenon.tensorflow;

import dev.tenon.support.Checks;
import org.jetbrains.annotations.NotNull;

/**
 * One output of an operation. An immutable value, usable as a map key. {@link GraphInfo#consumersOf} says what takes
 * it.
 *
 * @param operation the name of the operation that gives it
 * @param index its position among that operation's outputs, with each list output spread out
 */
public record OutputTensor(@NotNull String operation, int index) {
    /** Refuses a negative index. */
    public OutputTensor {
        Checks.requireNonNull(operation, "operation");
        if (index < 0) {
            throw new IllegalArgumentException("An output's index can't be negative, but is " + index);
        }
    }

    /** TensorFlow's name for it, such as {@code top:1}. */
    @Override
    public @NotNull String toString() {
        return operation + ":" + index;
    }
}
