package dev.tenon.support;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs the independent parts of a load on the calling thread and on a few temporary ones. */
public final class ParallelTasks {
    /** The tasks copy memory, and more threads would only wait for it. */
    private static final int MAX_THREADS = 4;

    private ParallelTasks() {}

    /**
     * Runs every task, the first on the calling thread, and returns only once none runs, even if it is interrupted. It then
     * throws the exception of the first task in the list that threw.
     */
    public static void run(List<? extends Runnable> tasks) {
        Throwable[] failures = new Throwable[tasks.size()];
        int threadCount = Math.min(
                tasks.size(), Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors()));
        AtomicInteger nextIndex = new AtomicInteger(1);
        List<CompletableFuture<Void>> helpers = new ArrayList<>();
        try {
            for (int i = 1; i < threadCount; i++) {
                helpers.add(CompletableFuture.runAsync(
                        () -> runFrom(nextIndex.getAndIncrement(), tasks, nextIndex, failures),
                        helper -> Daemons.named("tenon-load-").newThread(helper).start()));
            }
            runFrom(0, tasks, nextIndex, failures);
        } finally {
            helpers.forEach(CompletableFuture::join);
        }
        for (Throwable failure : failures) {
            if (failure != null) {
                throw Failures.unchecked(failure);
            }
        }
    }

    private static void runFrom(
            int firstIndex, List<? extends Runnable> tasks, AtomicInteger nextIndex, Throwable[] failures) {
        for (int index = firstIndex; index < tasks.size(); index = nextIndex.getAndIncrement()) {
            try {
                tasks.get(index).run();
            } catch (RuntimeException | Error e) {
                failures[index] = e;
            }
        }
    }
}
