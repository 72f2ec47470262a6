package dev.tenon.integration;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Starts threads and waits for them, passing on what they throw. */
final class Threads {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    interface Task {
        void run(int number) throws Exception;
    }

    private Threads() {}

    static void together(int count, Task task) {
        together(Thread::new, count, task);
    }

    static void together(ThreadFactory factory, int count, Task task) {
        CyclicBarrier start = new CyclicBarrier(count);
        List<FutureTask<Void>> tasks = IntStream.range(0, count)
                .mapToObj(number -> new FutureTask<Void>(() -> {
                    start.await();
                    task.run(number);
                    return null;
                }))
                .toList();
        List<Thread> threads = tasks.stream().map(factory::newThread).toList();
        threads.forEach(Thread::start);
        try {
            for (FutureTask<Void> one : tasks) {
                one.get();
            }
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new AssertionError(e.getCause());
        }
    }

    /** Virtual threads on a JDK that has them, and platform threads before. */
    static ThreadFactory newestKind() throws ReflectiveOperationException {
        if (Runtime.version().feature() < 21) {
            return Thread::new;
        }
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory)
                Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }

    static void await(String what, BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("Waited in vain until " + what);
            }
            Thread.sleep(10);
        }
    }
}
