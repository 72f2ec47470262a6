package dev.tenon.scheduler;

import dev.tenon.support.Host;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.annotations.Nullable;

/** Divides the free cores among the running calls. */
final class CoreAllocator {
    /** A shorter call can't use a second thread, is rarely preempted, and would take longer to queue than to run. */
    private static final long SHORT_CALL_NANOS = 15_000;

    /** A caller that has just had its result is likely to be back within this time. */
    private static final long RETURN_NANOS = 1_000_000;

    private static final AtomicInteger IN_FLIGHT_COUNT = new AtomicInteger();
    private static final ConcurrencyLimiter LIMITER = new ConcurrencyLimiter(Host.CORES);
    private static final FreeCores FREE_CORES = new FreeCores();

    /** The most calls that ran together lately, and when they last did. Races only blur the estimate. */
    private static volatile int peakCount = 1;

    private static volatile long peakTime;

    private CoreAllocator() {}

    static int getInFlightCount() {
        return IN_FLIGHT_COUNT.get();
    }

    /** Whether a call that started now could get more than one thread. */
    static boolean hasCoresToShare(Workload workload) {
        return workload.maxThreads > 1 && FREE_CORES.estimate() / estimateConcurrency(IN_FLIGHT_COUNT.get() + 1) > 1;
    }

    /** Runs {@code task} on the current thread. {@code call} is null for a call that was not queued. */
    static <T> T run(Workload workload, long inputSize, Task<T> task, @Nullable QueuedCall<T> call) {
        long estimate = workload.estimateNanos(inputSize);
        int inFlightCount = IN_FLIGHT_COUNT.incrementAndGet();
        try {
            if (estimate < SHORT_CALL_NANOS) {
                return runTimed(workload, inputSize, task, call, 1);
            }
            // A function that is running nowhere doesn't wait, so that long calls of others can't block it.
            boolean hasPermit = inFlightCount > Host.CORES
                    && LIMITER.tryAcquire(workload.runningCount.get() == 0 ? 0 : estimate, inFlightCount);
            CoreShare share = new CoreShare(workload, computeShare(workload, inFlightCount, 0), FREE_CORES);
            workload.runningCount.incrementAndGet();
            try {
                return share.run(estimate, () -> runTimed(workload, inputSize, task, call, share.getThreadCount()));
            } finally {
                FREE_CORES.removeThreads(share.getThreadCount());
                workload.runningCount.decrementAndGet();
                if (hasPermit) {
                    LIMITER.release();
                }
            }
        } finally {
            int concurrentCount = Math.min(IN_FLIGHT_COUNT.getAndDecrement(), Host.CORES);
            if (concurrentCount > 1 && concurrentCount >= peakCount) {
                peakTime = System.nanoTime();
                peakCount = concurrentCount;
            }
        }
    }

    private static <T> T runTimed(
            Workload workload, long inputSize, Task<T> task, @Nullable QueuedCall<T> call, int threads) {
        Cancellation cancellation = call == null ? Cancellation.NEVER : call.start();
        long start = System.nanoTime();
        T result = task.run(threads, cancellation);
        workload.recordDuration(inputSize, System.nanoTime() - start);
        return result;
    }

    /** The threads for a call that holds {@code heldCount}, which is 0 before it starts. */
    static int computeShare(Workload workload, int inFlightCount, int heldCount) {
        int concurrency = estimateConcurrency(inFlightCount) + WorkerPool.INSTANCE.getQueuedCount();
        if (workload.maxThreads == 1 || Host.CORES / concurrency < 2) {
            return 1;
        }
        int freeCount = heldCount == 0 ? FREE_CORES.estimate() : FREE_CORES.estimateRecent();
        int share = Math.min(freeCount / concurrency, freeCount - FREE_CORES.getThreadsInUse() + heldCount);
        return share < 2 ? 1 : Math.min(Math.min(share, workload.maxThreads), ThreadTeams.getLimit());
    }

    /**
     * Among how many calls to divide the cores. Busy callers are sometimes all between two calls; the first to return
     * must not take the cores that the others are about to need.
     */
    private static int estimateConcurrency(int inFlightCount) {
        int recentCount = peakCount;
        if (recentCount <= inFlightCount) {
            return inFlightCount;
        }
        if (System.nanoTime() - peakTime < RETURN_NANOS) {
            return recentCount;
        }
        peakCount = inFlightCount;
        return inFlightCount;
    }
}
