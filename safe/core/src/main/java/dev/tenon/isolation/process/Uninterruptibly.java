package dev.tenon.isolation.process;

import java.util.concurrent.TimeUnit;

/**
 * Timed waits that keep an interrupt for later. {@link Process#onExit} is no alternative: it needs a thread of the
 * common pool, all of which may be waiting for the worker.
 */
final class Uninterruptibly {
    /** Such as {@link Process#waitFor(long, TimeUnit)}. */
    interface TimedWait {
        boolean await(long timeout, TimeUnit unit) throws InterruptedException;
    }

    private Uninterruptibly() {}

    /** Returns the result of {@code wait}, which is false after a timeout. */
    static boolean await(TimedWait wait, long timeoutMillis) {
        long start = System.nanoTime();
        long timeoutNanos = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        boolean isInterrupted = false;
        try {
            while (true) {
                try {
                    return wait.await(timeoutNanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
                } catch (InterruptedException _) {
                    isInterrupted = true;
                }
            }
        } finally {
            if (isInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
