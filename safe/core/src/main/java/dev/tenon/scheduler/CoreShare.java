package dev.tenon.scheduler;

import org.jetbrains.annotations.Nullable;

/**
 * The threads that one running call holds. A back end that can change its thread count between two steps asks for an
 * update, so that a long call follows the load instead of keeping what was free when it started. Only the call's own
 * thread uses it.
 */
public final class CoreShare {
    /** A shorter call would spend too much of its time on updates. */
    private static final long MIN_ADJUSTABLE_NANOS = 1_000_000;

    private static final long UPDATE_INTERVAL_NANOS = 600_000;
    private static final ScopedValue<CoreShare> CURRENT = ScopedValue.newInstance();

    private final Workload workload;
    private final FreeCores freeCores;
    private int threadCount;
    private long updateTime;

    /** Counts its threads in {@code freeCores}. The caller removes them when the call has ended. */
    CoreShare(Workload workload, int threadCount, FreeCores freeCores) {
        this.workload = workload;
        this.freeCores = freeCores;
        this.threadCount = threadCount;
        freeCores.addThreads(threadCount);
    }

    /** The share of the long call that runs on this thread, or null. */
    public static @Nullable CoreShare findCurrent() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    public int getThreadCount() {
        return threadCount;
    }

    /** The most that {@link #updateThreadCount} returns. */
    public int getMaxThreadCount() {
        return workload.maxThreads;
    }

    /** Takes cores that have become free, gives up those that have not stayed so, and returns the new count. */
    public int updateThreadCount() {
        long now = System.nanoTime();
        if (now - updateTime > UPDATE_INTERVAL_NANOS) {
            updateTime = now;
            int share = CoreAllocator.computeShare(workload, CoreAllocator.getInFlightCount(), threadCount);
            freeCores.addThreads(share - threadCount);
            // Just after a change, a thread that was given up still spins, and a new one still sleeps.
            if (share == threadCount) {
                freeCores.sampleInCall();
            }
            threadCount = share;
        }
        return threadCount;
    }

    /** Runs a call that is expected to take {@code estimateNanos}. */
    <T> T run(long estimateNanos, ScopedValue.CallableOp<T, RuntimeException> call) {
        if (estimateNanos < MIN_ADJUSTABLE_NANOS || workload.maxThreads == 1) {
            return call.call();
        }
        updateTime = System.nanoTime() - 2 * UPDATE_INTERVAL_NANOS;
        return ScopedValue.where(CURRENT, this).call(call);
    }
}
