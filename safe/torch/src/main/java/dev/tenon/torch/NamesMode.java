package dev.tenon.torch;

import dev.tenon.torch.internal.aten.NamesSwitch;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * A scope in which this thread's operators heed, or ignore, the names of dimensions. They heed them by default.
 *
 * <p>Scopes nest, and closing one restores the mode that it found. A scope belongs to the thread that opened it, which
 * may be a virtual thread; other threads, also those that it starts, are not affected. Models run the same in both
 * modes.
 */
public final class NamesMode implements AutoCloseable {
    private static final ThreadLocal<NamesMode> INNERMOST = new ThreadLocal<>();

    private final Thread owner = Thread.currentThread();
    private final @Nullable NamesMode outer = INNERMOST.get();
    private final boolean before = NamesSwitch.get();
    private final boolean enabled;
    private volatile boolean closed;

    private NamesMode(boolean enabled) {
        this.enabled = enabled;
    }

    /** Until it is closed, names propagate to results, and names that don't match are an error. */
    public static @NotNull NamesMode enabled() {
        return open(true);
    }

    /** Until it is closed, dimensions match by position alone and results have no names. Inputs keep theirs. */
    public static @NotNull NamesMode disabled() {
        return open(false);
    }

    /** Whether names are on for this thread. */
    public static boolean isEnabled() {
        return NamesSwitch.get();
    }

    private static NamesMode open(boolean enabled) {
        NamesMode scope = new NamesMode(enabled);
        INNERMOST.set(scope);
        NamesSwitch.set(enabled);
        return scope;
    }

    /**
     * Restores the mode from before this scope. Closing again does nothing.
     *
     * @throws IllegalStateException on another thread, or while a scope inside this one is open; nothing changes then,
     *     and the scope can still be closed properly
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        if (!Thread.currentThread().equals(owner)) {
            throw new IllegalStateException(this + " was opened on " + owner + ", so it can't be closed on another"
                    + " thread, " + Thread.currentThread());
        }
        if (!equals(INNERMOST.get())) {
            throw new IllegalStateException(
                    this + " is closed out of order: first close the " + INNERMOST.get() + " inside it");
        }
        NamesSwitch.set(before);
        if (outer == null) {
            INNERMOST.remove();
        } else {
            INNERMOST.set(outer);
        }
        closed = true;
    }

    @Override
    public @NotNull String toString() {
        return enabled ? "NamesMode.enabled()" : "NamesMode.disabled()";
    }
}
