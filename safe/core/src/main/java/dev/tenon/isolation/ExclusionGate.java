package dev.tenon.isolation;

import dev.tenon.scheduler.Cancellation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/**
 * Runs the suspects of a worker's failure one at a time, before any other call. A suspect that runs for too long loses
 * that right, so that it blocks nobody for ever. Thread-safe; a call is identified by its thread.
 */
final class ExclusionGate {
    private static final long MAX_EXCLUSIVE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** The first one may run. */
    private final Deque<Thread> suspects = new ArrayDeque<>();

    private volatile boolean hasSuspects;
    private long exclusiveStart;

    synchronized void addSuspect() {
        if (suspects.isEmpty()) {
            exclusiveStart = System.nanoTime();
        }
        suspects.add(Thread.currentThread());
        hasSuspects = true;
    }

    void removeSuspect() {
        remove(Thread.currentThread());
    }

    /** Waits until the current thread is the first suspect, or there is none. */
    void awaitAdmission(Cancellation cancellation) {
        if (hasSuspects) {
            Monitors.waitUntil(this, this::isAdmitted, cancellation);
        }
    }

    private boolean isAdmitted() {
        if (suspects.isEmpty() || suspects.getFirst() == Thread.currentThread()) {
            return true;
        }
        if (System.nanoTime() - exclusiveStart > MAX_EXCLUSIVE_NANOS) {
            remove(suspects.getFirst());
        }
        return false;
    }

    private synchronized void remove(Thread suspect) {
        if (suspects.peekFirst() == suspect) {
            exclusiveStart = System.nanoTime();
        }
        suspects.remove(suspect);
        hasSuspects = !suspects.isEmpty();
        notifyAll();
    }
}
