package dev.tenon.executor.thread;

/** The body of a parallel loop. */
public interface Task {
    /** Runs iteration {@code index}. No two running iterations have the same {@code threadIndex}; the caller's is 0. */
    void run(int index, int threadIndex);
}
