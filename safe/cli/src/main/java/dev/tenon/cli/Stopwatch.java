package dev.tenon.cli;

import dev.tenon.support.Failures;
import java.time.Duration;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleConsumer;
import org.HdrHistogram.Histogram;

/** Times a call that several threads each make back to back. */
final class Stopwatch {
    private static final int SIGNIFICANT_DIGITS = 3;
    private static final long PROGRESS_MILLIS = 100;

    /** The nanoseconds of each call, and the calls in a second. */
    record Timing(Histogram latencies, double throughput) {}

    private Stopwatch() {}

    /** Each caller makes at least one call. */
    static Timing measure(Runnable call, int callers, Duration time, DoubleConsumer progress)
            throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(callers);
        CompletionService<Histogram> results = new ExecutorCompletionService<>(pool);
        Histogram latencies = new Histogram(SIGNIFICANT_DIGITS);
        long start = System.nanoTime();
        try {
            for (int i = 0; i < callers; i++) {
                var _ = results.submit(() -> repeat(call, start + time.toNanos()));
            }
            for (int running = callers; running > 0; ) {
                progress.accept(Math.min(1, (System.nanoTime() - start) / (time.toNanos() + 1.0)));
                Future<Histogram> finished = results.poll(PROGRESS_MILLIS, TimeUnit.MILLISECONDS);
                if (finished != null) {
                    latencies.add(finished.get());
                    running--;
                }
            }
        } catch (ExecutionException e) {
            throw Failures.rethrow(e);
        } finally {
            pool.shutdownNow();
        }
        return new Timing(latencies, latencies.getTotalCount() * 1e9 / (System.nanoTime() - start));
    }

    private static Histogram repeat(Runnable call, long deadline) {
        Histogram latencies = new Histogram(SIGNIFICANT_DIGITS);
        long end;
        do {
            long start = System.nanoTime();
            call.run();
            end = System.nanoTime();
            latencies.recordValue(end - start);
        } while (end - deadline < 0 && !Thread.currentThread().isInterrupted());
        return latencies;
    }
}
