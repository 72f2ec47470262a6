package dev.tenon;

import dev.tenon.support.Lifetime;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Reports calls to the listeners. Without any, a call doesn't even read the clock. */
final class CallListeners {
    static final List<CallListener> ALL = new CopyOnWriteArrayList<>();

    private static final long NOT_TIMED = Long.MIN_VALUE;

    private CallListeners() {}

    /** The {@code startTime} for {@link #report}. */
    static long readStartTime() {
        return ALL.isEmpty() ? NOT_TIMED : System.nanoTime();
    }

    static void report(String model, String function, Backend.Arguments arguments, long startTime, boolean succeeded) {
        if (startTime == NOT_TIMED) {
            return;
        }
        Tensor first = arguments.values().length == 0 ? null : arguments.values()[0];
        CallListener.CompletedCall call = new CallListener.CompletedCall(
                model,
                function,
                first == null || first.rank() == 0 ? 1 : first.dim(0),
                Duration.ofNanos(System.nanoTime() - startTime),
                succeeded);
        for (CallListener listener : ALL) {
            try {
                listener.onCompleted(call);
            } catch (RuntimeException e) {
                Lifetime.logger().log(Level.WARNING, "A call listener failed", e);
            }
        }
    }
}
