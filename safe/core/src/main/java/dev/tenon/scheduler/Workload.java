package dev.tenon.scheduler;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** What the scheduler knows about the calls of one function or operator. Thread-safe; it holds nothing native. */
public final class Workload {
    /** The estimate before a call of that size has succeeded: long, so that it runs where long calls do. */
    static final long UNKNOWN_NANOS = 1_000_000;

    private final String label;
    final int maxThreads;
    final @Nullable Lock lock;
    private final Function<Rejection, ? extends RuntimeException> exceptionFactory;

    /** Its calls that hold cores. */
    final AtomicInteger runningCount = new AtomicInteger();

    /** Its calls that occupy a worker. */
    final AtomicInteger workerCount = new AtomicInteger();

    /** By the bit length of the input size. Unsynchronized, because a lost update only delays the estimate. */
    private final long[] estimates = new long[Long.SIZE + 1];

    /**
     * Describes a kind of call.
     *
     * @param label starts the message of a rejection
     * @param lock held while a call runs, or null
     */
    public Workload(
            String label,
            int maxThreads,
            @Nullable Lock lock,
            Function<Rejection, ? extends RuntimeException> exceptionFactory) {
        this.label = label;
        this.maxThreads = maxThreads;
        this.lock = lock;
        this.exceptionFactory = exceptionFactory;
        Arrays.fill(estimates, UNKNOWN_NANOS);
    }

    long estimateNanos(long inputSize) {
        return estimates[Long.numberOfLeadingZeros(inputSize)];
    }

    /** The estimate of a short call rises only in steps, because one slow run may merely have been preempted. */
    void recordDuration(long inputSize, long nanos) {
        int index = Long.numberOfLeadingZeros(inputSize);
        long estimate = estimates[index];
        if (Math.abs(nanos - estimate) > estimate / 8) {
            estimates[index] = nanos > UNKNOWN_NANOS ? nanos : Math.min(nanos, estimate + estimate / 2 + 1);
        }
    }

    RuntimeException createException(Rejection.Reason reason, String cause) {
        return exceptionFactory.apply(new Rejection(reason, label + ": " + cause));
    }
}
