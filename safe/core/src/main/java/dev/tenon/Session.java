package dev.tenon;

import dev.tenon.support.Lifetime;
import org.jetbrains.annotations.NotNull;

/**
 * One stream or conversation on a {@link Model}: it shares the weights, and has its own copy of whatever the model
 * changes. Sessions run in parallel.
 *
 * <p>Thread-safe; its calls that change state run one at a time. It owns native memory, so close it. That is safe at any
 * time, from any thread, and closing the model closes it too.
 */
public final class Session extends ModelRunner implements AutoCloseable {
    private final String description;
    private final Lifetime lifetime;
    private final Runnable resetAction;

    Session(String description, FunctionTable functions, Lifetime lifetime, Runnable resetAction) {
        super(functions);
        this.description = description;
        this.lifetime = lifetime;
        this.resetAction = resetAction;
    }

    /** Waits for the running calls, then restores the state in the file and drops the fed-back values. */
    public void reset() {
        functions.runExclusively(resetAction);
    }

    /** Refuses new calls, and frees the state as soon as the running ones have finished. Does not wait for them. */
    @Override
    public void close() {
        lifetime.close();
    }

    @Override
    public @NotNull String toString() {
        return description;
    }
}
