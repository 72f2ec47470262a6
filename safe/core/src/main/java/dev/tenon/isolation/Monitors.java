package dev.tenon.isolation;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.scheduler.Cancellation;
import java.util.function.BooleanSupplier;

/** Waits on an object's monitor as a call must: a cancellation ends the wait, and an interrupt does not. */
final class Monitors {
    private static final long POLL_MILLIS = 50;

    private Monitors() {}

    /** Evaluates {@code condition} under the monitor. */
    static void waitUntil(Object monitor, BooleanSupplier condition, Cancellation cancellation) {
        boolean isInterrupted = false;
        try {
            synchronized (monitor) {
                while (!condition.getAsBoolean()) {
                    if (cancellation.isCancelled()) {
                        throw new TenonException(ErrorCode.CANCELLED, "cancelled while the worker process restarted");
                    }
                    try {
                        monitor.wait(POLL_MILLIS);
                    } catch (InterruptedException _) {
                        isInterrupted = true;
                    }
                }
            }
        } finally {
            if (isInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
