package dev.tenon.executor.thread;

import java.util.ArrayList;
import java.util.List;

/** The calling thread and the helpers that it has borrowed for one call. Used and closed by the calling thread. */
public final class ThreadTeam implements AutoCloseable {
    private int threadCount;
    private final List<HelperThread> helpers = new ArrayList<>(0);

    /** A team of at most {@code threadCount} threads. It borrows none until a loop needs them. */
    public ThreadTeam(int threadCount) {
        this.threadCount = threadCount;
    }

    public int threadCount() {
        return threadCount;
    }

    /** Applies to the following loops. */
    public void resize(int newThreadCount) {
        threadCount = newThreadCount;
        while (helpers.size() >= threadCount) {
            helpers.removeLast().release();
        }
    }

    /** Runs every iteration, and returns once no thread runs any. */
    public void run(int iterationCount, Task task) {
        int helperCount = acquireHelpers(Math.min(threadCount, iterationCount) - 1);
        if (helperCount <= 0) {
            for (int i = 0; i < iterationCount; i++) {
                task.run(i, 0);
            }
            return;
        }
        ParallelLoop loop = new ParallelLoop(task, iterationCount, helperCount + 1);
        for (int i = 0; i < helperCount; i++) {
            helpers.get(i).assign(loop, i + 1);
        }
        loop.participate(0);
        loop.awaitCompletion();
    }

    private int acquireHelpers(int count) {
        while (helpers.size() < count) {
            HelperThread helper = HelperThread.tryAcquire();
            if (helper == null) {
                break;
            }
            helpers.add(helper);
        }
        return Math.min(count, helpers.size());
    }

    @Override
    public void close() {
        helpers.reversed().forEach(HelperThread::release);
        helpers.clear();
    }
}
