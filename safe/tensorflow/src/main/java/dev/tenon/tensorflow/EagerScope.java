package dev.tenon.tensorflow;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import dev.tenon.support.Lifetime;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.eager.Handle;
import dev.tenon.tensorflow.internal.eager.NativeContext;
import dev.tenon.tensorflow.internal.eager.NativeScope;
import dev.tenon.tensorflow.internal.eager.OpPlan;
import dev.tenon.tensorflow.internal.eager.OpPlanner;
import java.time.Duration;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Owns the results of eager ops, which stay in native memory from one op to the next. Closing it frees them all, so a
 * long loop opens one for each round. Thread-safe.
 *
 * <p>In an async context each scope has a queue of its own. An op that fails there drops those queued behind it, and
 * its {@link TenonException} is thrown by whichever comes first: the scope's next op, reading a result that was lost,
 * {@link #await} or {@link #close}. The scope then works again. An op that has state, such as a variable's, is always
 * waited for, so that every scope sees its effect.
 */
public final class EagerScope implements AutoCloseable {
    private final NativeContext context;
    private final NativeScope scope;
    private final Lifetime lifetime;

    /** Holds {@code parent} open until this scope is freed. */
    EagerScope(NativeContext context, Lifetime parent) {
        parent.acquire();
        NativeScope owned = new NativeScope(context);
        this.context = context;
        this.scope = owned;
        this.lifetime = Lifetime.open(Lifetime.Kind.OTHER, "EagerScope", 0, () -> {
            owned.delete();
            parent.release();
        });
    }

    /** Copies a tensor into native memory. */
    public @NotNull EagerTensor constant(@NotNull Tensor value) {
        Checks.requireNonNull(value, "value");
        return lifetime.call(() -> new EagerTensor(this, scope.constant(value)));
    }

    /** Runs an op that has one output and needs no attributes but those that its inputs imply. */
    public @NotNull EagerTensor run(@NotNull String op, @NotNull EagerTensor @NotNull ... inputs) {
        EagerTensor[] given = Checks.requireNonNull(inputs, "inputs").clone();
        Object[] operands = new Object[given.length];
        for (int i = 0; i < given.length; i++) {
            operands[i] = handleOf(given[i]);
        }
        OpPlan plan = planner(op).plan(operands).withOneOutput();
        return new EagerTensor(this, execute(plan, given, operands, null)[0]);
    }

    /** Starts to describe any op or function. An unknown name is refused, with the nearest valid ones. */
    public @NotNull EagerOp op(@NotNull String name) {
        return new EagerOp(this, planner(name));
    }

    /** Makes a resource variable, which lives until this scope closes. */
    public @NotNull Variable variable(@NotNull Tensor initialValue) {
        EagerTensor handle = op("VarHandleOp")
                .attribute(
                        "dtype",
                        Checks.requireNonNull(initialValue, "initialValue").dtype())
                .attribute("shape", initialValue.shape())
                .run();
        Variable variable = new Variable(this, handle, initialValue.shape());
        variable.assign(initialValue);
        return variable;
    }

    /** The same value, without a copy, for as long as this scope is open: a way out of a shorter scope. */
    public @NotNull EagerTensor keep(@NotNull EagerTensor tensor) {
        Handle handle = handleOf(tensor);
        return lifetime.call(() -> tensor.scope().lifetime.call(() -> new EagerTensor(this, scope.share(handle))));
    }

    /** Waits for the ops that are queued, and throws the failure of one that nothing has reported. */
    public void await() {
        lifetime.acquire();
        try {
            scope.await();
        } finally {
            lifetime.release();
        }
    }

    /** Waits as {@link #await} does, and frees every result, even if it throws. */
    @Override
    public void close() {
        boolean wasOpen = lifetime.tryAcquire();
        lifetime.close();
        if (wasOpen) {
            try {
                scope.await();
            } finally {
                lifetime.release();
            }
        }
    }

    Handle handleOf(@Nullable EagerTensor tensor) {
        EagerTensor given = Checks.requireNonNull(tensor, "An input");
        if (given.scope().context != context) {
            throw new IllegalArgumentException("An input of type "
                    + DataTypes.name(given.handle().dataType()) + " belongs to another EagerContext");
        }
        return given.handle();
    }

    /** Runs an op, with this scope and those of its inputs kept open meanwhile. */
    Handle[] execute(OpPlan plan, EagerTensor[] used, Object[] operands, @Nullable Duration timeout) {
        Lifetime[] held = new Lifetime[used.length + 1];
        Runnable release = () -> {
            for (int i = held.length - 1; i >= 0; i--) {
                if (held[i] != null) {
                    held[i].release();
                }
            }
        };
        try {
            for (int i = 0; i < held.length; i++) {
                Lifetime owner = i == 0 ? lifetime : used[i - 1].scope().lifetime;
                if (i == 0 || !owner.equals(lifetime)) {
                    owner.acquire();
                    held[i] = owner;
                }
            }
        } catch (IllegalStateException e) {
            release.run();
            throw e;
        }
        return scope.execute(plan, operands, timeout, release);
    }

    Tensor read(Handle handle) {
        return lifetime.call(() -> scope.read(handle));
    }

    long[] shapeOf(Handle handle) {
        return lifetime.call(() -> scope.shapeOf(handle));
    }

    /** A scope for passing values, which works even if the context has been closed. */
    EagerScope child() {
        return new EagerScope(context, lifetime);
    }

    private OpPlanner planner(String op) {
        lifetime.checkOpen();
        return context.planner(op);
    }
}
