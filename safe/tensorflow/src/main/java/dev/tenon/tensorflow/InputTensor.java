package dev.tenon.tensorflow;

import dev.tenon.support.Checks;
import org.jetbrains.annotations.NotNull;

/**
 * One input of an operation. An immutable value, usable as a map key. {@link GraphInfo#sourceOf} says what feeds it.
 *
 * @param operation the name of the operation that takes it
 * @param index its position among that operation's inputs, with each list input spread out
 */
public record InputTensor(@NotNull String operation, int index) {
    /** Refuses a negative index. */
    public InputTensor {
        Checks.requireNonNull(operation, "operation");
        if (index < 0) {
            throw new IllegalArgumentException("An input's index can't be negative, but is " + index);
        }
    }
}
