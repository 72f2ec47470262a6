package dev.tenon.scheduler;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jetbrains.annotations.Nullable;

/**
 * Decides, for every call in the process, whether, when, on which thread and with how many threads it runs.
 * Thread-safe.
 *
 * <p>In every method, {@code inputSize} is the number of input elements, by which durations are estimated.
 */
public final class Scheduler {
    /** A virtual thread pins its carrier during a native call, so a longer call moves to a worker. */
    private static final long MAX_PINNED_NANOS = 100_000;

    /** From here on, more threads gain more than the move to a worker costs. */
    private static final long MIN_HANDOFF_NANOS = 400_000;

    private Scheduler() {}

    /** Runs a call and waits for it. Only a call with a timeout responds to an interrupt. */
    public static <T> T run(Workload workload, long inputSize, @Nullable Duration timeout, Task<T> task) {
        if (timeout != null) {
            return new QueuedCall<>(workload, inputSize, timeout, task, true).await();
        }
        long estimate = workload.estimateNanos(inputSize);
        boolean usesWorker = estimate > MAX_PINNED_NANOS
                && (Thread.currentThread().isVirtual()
                        || (estimate > MIN_HANDOFF_NANOS
                                && CoreAllocator.hasCoresToShare(workload)
                                && !ThreadTeams.tryClaim()));
        return usesWorker
                ? new QueuedCall<>(workload, inputSize, null, task, false).await()
                : runOnCurrentThread(workload, inputSize, task);
    }

    /** Like {@link #run}, for a task that depends on the state of the current native thread. */
    public static <T> T runOnCurrentThread(Workload workload, long inputSize, Task<T> task) {
        try {
            if (workload.lock == null) {
                return CoreAllocator.run(workload, inputSize, task, null);
            }
            workload.lock.lock();
            try {
                return CoreAllocator.run(workload, inputSize, task, null);
            } finally {
                workload.lock.unlock();
            }
        } finally {
            task.release();
        }
    }

    /**
     * Queues a call. Every error arrives through the future, and cancelling the future stops the call. The future's
     * callbacks run on a virtual thread, so they may block.
     */
    public static <T> CompletableFuture<T> submit(
            Workload workload, long inputSize, @Nullable Duration timeout, Task<T> task) {
        return new QueuedCall<>(workload, inputSize, timeout, task, true).submit();
    }

    /** The calls that are running or waiting for cores, abandoned ones included. */
    public static int getInFlightCount() {
        return CoreAllocator.getInFlightCount();
    }

    /** The calls that are waiting for a worker. */
    public static int getQueuedCount() {
        return WorkerPool.INSTANCE.getQueuedCount();
    }
}
