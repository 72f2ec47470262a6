package dev.tenon.executor.thread;

import dev.tenon.support.Host;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jetbrains.annotations.Nullable;

/** A daemon thread that one {@link ThreadTeam} at a time borrows. The process has fewer of them than cores. */
final class HelperThread {
    /** Longer than the gap between two steps or two consecutive calls, since waking a thread takes longer than both. */
    private static final long SPIN_NANOS = 500_000;

    private static final Deque<HelperThread> IDLE = new ArrayDeque<>();
    private static int startedCount;

    private final AtomicReference<@Nullable Assignment> mailbox = new AtomicReference<>();
    private final Thread thread;
    private volatile boolean parked;

    private record Assignment(ParallelLoop loop, int threadIndex) {}

    private HelperThread(int number) {
        thread = Thread.ofPlatform()
                .name("tenon-executor-" + number)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(this::serve);
        thread.setContextClassLoader(null);
    }

    /** Returns null if other calls have all the helpers. */
    static @Nullable HelperThread tryAcquire() {
        synchronized (IDLE) {
            if (IDLE.isEmpty() && startedCount < Host.CORES - 1) {
                HelperThread helper = new HelperThread(startedCount + 1);
                helper.thread.start();
                startedCount++;
                return helper;
            }
            return IDLE.pollFirst();
        }
    }

    void release() {
        synchronized (IDLE) {
            IDLE.addFirst(this);
        }
    }

    void assign(ParallelLoop loop, int threadIndex) {
        mailbox.set(new Assignment(loop, threadIndex));
        if (parked) {
            LockSupport.unpark(thread);
        }
    }

    private void serve() {
        while (true) {
            awaitAssignment();
            runAssignment();
        }
    }

    private void runAssignment() {
        Assignment assignment = mailbox.getAndSet(null);
        if (assignment != null) {
            assignment.loop.participate(assignment.threadIndex);
        }
    }

    private void awaitAssignment() {
        long deadline = System.nanoTime() + SPIN_NANOS;
        while (mailbox.get() == null && System.nanoTime() - deadline < 0) {
            Thread.onSpinWait();
        }
        while (mailbox.get() == null) {
            parked = true;
            // An interrupt would make every later park return at once.
            if (mailbox.get() == null && !Thread.interrupted()) {
                LockSupport.park(this);
            }
            parked = false;
        }
    }
}
