package dev.tenon.scheduler;

import org.jetbrains.annotations.Nullable;

/** Tells one running call that nobody waits for it any more. Thread-safe. */
public final class Cancellation {
    /** For calls that nothing can cancel; a backend may compare against it to skip its set-up. */
    public static final Cancellation NEVER = new Cancellation();

    private boolean cancelled;
    private @Nullable Runnable action;

    public synchronized boolean isCancelled() {
        return cancelled;
    }

    public synchronized void cancel() {
        cancelled = true;
        onCancel(action);
    }

    /**
     * Sets what stops the call, and runs it now if the call is already cancelled. Once this has returned from being
     * given null, the earlier action is not running and never will, so the memory that it writes can be freed.
     */
    public synchronized void onCancel(@Nullable Runnable stop) {
        action = cancelled ? null : stop;
        if (cancelled && stop != null) {
            stop.run();
        }
    }
}
