package dev.tenon;

import dev.tenon.support.Checks;
import java.time.Duration;
import org.jetbrains.annotations.NotNull;

/**
 * Receives every call of every model in the process, such as for metrics. It is invoked on the thread that ran the
 * call, so it must be thread-safe and quick. An exception that it throws is logged.
 */
@FunctionalInterface
public interface CallListener {
    /**
     * A call that has ended. Immutable.
     *
     * @param model the path or resource that the model was loaded from
     * @param batchSize the size of the first input's first axis; 1 if there is none
     * @param duration from the start of the call to its end, including the wait in the scheduler's queue
     */
    record CompletedCall(
            @NotNull String model,
            @NotNull String function,
            long batchSize,
            @NotNull Duration duration,
            boolean succeeded) {}

    /** Called once for each call whose inputs were accepted. */
    void onCompleted(@NotNull CompletedCall call);

    /** Starts to report calls to {@code listener}. */
    static void add(@NotNull CallListener listener) {
        CallListeners.ALL.add(Checks.requireNonNull(listener, "listener"));
    }

    /** Reverses one {@link #add}. */
    static void remove(@NotNull CallListener listener) {
        CallListeners.ALL.remove(listener);
    }
}
