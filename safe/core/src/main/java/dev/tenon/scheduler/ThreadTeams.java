package dev.tenon.scheduler;

import dev.tenon.support.Host;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Bounds the native threads. OpenMP keeps a team of them for each thread that has made a parallel call, until that
 * thread ends. So only workers and two of the application's threads make parallel calls.
 */
final class ThreadTeams {
    private static final AtomicReferenceArray<WeakReference<Thread>> OWNERS = new AtomicReferenceArray<>(2);

    private ThreadTeams() {}

    /** The most threads that a call on the current thread may use. */
    static int getLimit() {
        // Worker i is used only while those before it are busy, so it never needs more than this share.
        return Thread.currentThread() instanceof WorkerPool.Worker worker
                ? Math.max(1, Host.CORES / (worker.index + 1))
                : tryClaim() ? Host.CORES : 1;
    }

    /** Whether the current thread owns a team, which it does from now on if one is unclaimed. */
    static boolean tryClaim() {
        Thread current = Thread.currentThread();
        if (current.isVirtual()) {
            return false;
        }
        for (int i = 0; i < OWNERS.length(); i++) {
            WeakReference<Thread> owner = OWNERS.get(i);
            if (owner != null && owner.refersTo(current)) {
                return true;
            }
        }
        for (int i = 0; i < OWNERS.length(); i++) {
            WeakReference<Thread> owner = OWNERS.get(i);
            Thread thread = owner == null ? null : owner.get();
            if ((thread == null || !thread.isAlive()) && OWNERS.compareAndSet(i, owner, new WeakReference<>(current))) {
                return true;
            }
        }
        return false;
    }
}
