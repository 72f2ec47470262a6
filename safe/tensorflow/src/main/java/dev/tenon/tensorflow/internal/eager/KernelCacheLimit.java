package dev.tenon.tensorflow.internal.eager;

import static dev.tenon.raw.tensorflow.EagerApi.TFE_ContextClearCaches;

import dev.tenon.raw.tensorflow.TFE_Context;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Bounds a context's cache, which keeps a kernel for each distinct op and attributes, by clearing it when it is full.
 * Thread-safe.
 */
final class KernelCacheLimit {
    /** About 10 MB. */
    private static final int MAX_KERNELS = 5000;

    private final TFE_Context context;
    private final Set<Integer> keys = ConcurrentHashMap.newKeySet();
    private final ReadWriteLock clearingLock = new ReentrantReadWriteLock();
    private volatile boolean isPinned;

    KernelCacheLimit(TFE_Context context) {
        this.context = context;
    }

    /** Call it before a plan runs. */
    void recordUse(OpPlan plan) {
        if (isPinned) {
            return;
        }
        if (plan.mayKeepKernelState) {
            pin();
        } else if (!keys.contains(plan.kernelKey) && keys.add(plan.kernelKey) && keys.size() > MAX_KERNELS) {
            clear();
        }
    }

    /** Keeps every kernel from now on, because one may hold state, such as the position of a seeded generator. */
    void pin() {
        runBetweenClearings(() -> isPinned = true);
    }

    /** Clearing waits for every executor, so deleting one must not overlap it. */
    void runBetweenClearings(Runnable action) {
        clearingLock.readLock().lock();
        try {
            action.run();
        } finally {
            clearingLock.readLock().unlock();
        }
    }

    private void clear() {
        if (clearingLock.writeLock().tryLock()) {
            try {
                if (!isPinned) {
                    keys.clear();
                    TFE_ContextClearCaches(context);
                }
            } finally {
                clearingLock.writeLock().unlock();
            }
        }
    }
}
