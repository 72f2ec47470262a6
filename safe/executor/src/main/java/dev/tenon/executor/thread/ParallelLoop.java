package dev.tenon.executor.thread;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import org.jetbrains.annotations.Nullable;

/**
 * One loop whose iterations threads claim. Each thread starts on a range of its own, for locality, and then steals from
 * the ends of the others'. The caller therefore never waits for a helper that has not started. Thread-safe.
 */
final class ParallelLoop {
    /** The longs between two threads' ranges, so that they are in different cache lines. */
    private static final int PADDING = 16;

    private static final long SPIN_NANOS = 300_000;

    private final Task task;
    private final int threadCount;
    /** The next index of each range in the high half, and its end in the low half. */
    private final AtomicLongArray ranges;

    private final AtomicInteger remaining;
    private volatile @Nullable Thread waiter;
    private volatile @Nullable Throwable failure;

    ParallelLoop(Task task, int iterationCount, int threadCount) {
        this.task = task;
        this.threadCount = threadCount;
        remaining = new AtomicInteger(iterationCount);
        ranges = new AtomicLongArray(threadCount * PADDING);
        for (int i = 0; i < threadCount; i++) {
            long start = (long) iterationCount * i / threadCount;
            ranges.setPlain(i * PADDING, (start << Integer.SIZE) | ((long) iterationCount * (i + 1) / threadCount));
        }
    }

    /** Runs iterations until none is unclaimed. */
    void participate(int threadIndex) {
        int completedCount = 0;
        for (int i = 0; i < threadCount; i++) {
            int slot = (threadIndex + i) % threadCount * PADDING;
            for (int index = claim(slot, i == 0); index >= 0; index = claim(slot, i == 0)) {
                try {
                    task.run(index, threadIndex);
                } catch (RuntimeException | Error e) {
                    failure = e;
                }
                completedCount++;
            }
        }
        if (completedCount > 0 && remaining.addAndGet(-completedCount) == 0) {
            LockSupport.unpark(waiter);
        }
    }

    /** Waits for the iterations that helpers are running, and rethrows a failure of any iteration. */
    void awaitCompletion() {
        long deadline = System.nanoTime() + SPIN_NANOS;
        while (remaining.get() > 0 && System.nanoTime() - deadline < 0) {
            Thread.onSpinWait();
        }
        if (remaining.get() > 0) {
            // The helper may have been descheduled, and can have this core.
            waiter = Thread.currentThread();
            while (remaining.get() > 0) {
                LockSupport.park(this);
            }
        }
        switch (failure) {
            case RuntimeException e -> throw e;
            case Error e -> throw e;
            case null, default -> {}
        }
    }

    /** Returns an unclaimed index from one end of a range, or -1. */
    private int claim(int slot, boolean fromStart) {
        while (true) {
            long range = ranges.get(slot);
            int start = (int) (range >>> Integer.SIZE);
            int end = (int) range;
            if (start >= end) {
                return -1;
            }
            if (ranges.compareAndSet(slot, range, fromStart ? range + (1L << Integer.SIZE) : range - 1)) {
                return fromStart ? start : end - 1;
            }
        }
    }
}
