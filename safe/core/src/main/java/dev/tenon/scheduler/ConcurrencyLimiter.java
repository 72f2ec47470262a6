package dev.tenon.scheduler;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Admits callers in order of arrival while there are more calls than cores. Left to the operating system, most would
 * finish at once and a few would wait out every other thread's time slice.
 */
final class ConcurrencyLimiter {
    /** The wait is limited to this multiple of the expected one, so that a call that never ends blocks no other. */
    private static final int TIMEOUT_MULTIPLIER = 8;

    private static final long MIN_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Waking the next waiter idles a core for tens of microseconds, so a quick caller may barge for this long. */
    private static final long TIME_SLICE_NANOS = 600_000;

    private final int permitCount;
    private final Semaphore permits;
    private volatile long lastHandoffTime = System.nanoTime();

    ConcurrencyLimiter(int permitCount) {
        this.permitCount = permitCount;
        this.permits = new Semaphore(permitCount, true);
    }

    /** Returns whether it got a permit; the call runs either way. With {@code callNanos} 0 it doesn't wait. */
    boolean tryAcquire(long callNanos, int inFlightCount) {
        boolean mayBarge = callNanos == 0 || System.nanoTime() - lastHandoffTime < TIME_SLICE_NANOS / permitCount;
        if (mayBarge && permits.tryAcquire()) {
            return true;
        }
        if (callNanos == 0) {
            return false;
        }
        try {
            long timeout = TIMEOUT_MULTIPLIER * callNanos * inFlightCount / permitCount + MIN_TIMEOUT_NANOS;
            boolean isAcquired = permits.tryAcquire(timeout, TimeUnit.NANOSECONDS);
            lastHandoffTime = System.nanoTime();
            return isAcquired;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    void release() {
        permits.release();
    }
}
