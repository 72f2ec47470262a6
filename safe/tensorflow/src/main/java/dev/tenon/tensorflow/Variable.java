package dev.tenon.tensorflow;

import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import java.util.Arrays;
import org.jetbrains.annotations.NotNull;

/**
 * A resource variable, of a fixed dtype and shape, from {@link EagerScope#variable}. It lives as long as that scope.
 * Thread-safe: each method is one atomic step.
 */
public final class Variable {
    private final EagerScope owner;
    private final EagerTensor handle;
    private final long[] shape;

    Variable(EagerScope owner, EagerTensor handle, long[] shape) {
        this.owner = owner;
        this.handle = handle;
        this.shape = shape;
    }

    /** The resource, as an input for ops such as {@code ResourceGather} or {@code ResourceApplyAdam}. */
    public @NotNull EagerTensor handle() {
        return handle;
    }

    /** A copy of the current value. */
    public @NotNull Tensor value() {
        try (EagerScope passing = owner.child()) {
            return read(passing).toTensor();
        }
    }

    /** The current value, for {@code scope} to own. Later changes don't affect it. */
    public @NotNull EagerTensor read(@NotNull EagerScope scope) {
        return Checks.requireNonNull(scope, "scope").run("ReadVariableOp", handle);
    }

    /** Replaces the value. */
    public void assign(@NotNull Tensor value) {
        update("AssignVariableOp", Checks.requireNonNull(value, "value").shape())
                .input(value)
                .runAll();
    }

    /** Replaces the value. */
    public void assign(@NotNull EagerTensor value) {
        update("AssignVariableOp", Checks.requireNonNull(value, "value").shape())
                .input(value)
                .runAll();
    }

    /** Adds to the value. */
    public void assignAdd(@NotNull Tensor delta) {
        update("AssignAddVariableOp", Checks.requireNonNull(delta, "delta").shape())
                .input(delta)
                .runAll();
    }

    /** Adds to the value. */
    public void assignAdd(@NotNull EagerTensor delta) {
        update("AssignAddVariableOp", Checks.requireNonNull(delta, "delta").shape())
                .input(delta)
                .runAll();
    }

    private EagerOp update(String op, long[] given) {
        if (!Arrays.equals(given, shape)) {
            throw new IllegalArgumentException(
                    "The variable's shape is " + Arrays.toString(shape) + ", but got " + Arrays.toString(given));
        }
        return owner.op(op).input(handle);
    }
}
