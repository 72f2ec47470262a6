package dev.tenon.benchmarks.report;

import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.RunOptions;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.benchmarks.engines.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Requests with a timeout, each on a new virtual thread, that arrive at eight times the rate that a model can serve. */
final class OverloadSection {
    static final List<String> MODELS = List.of("tensorflow/resnet", "real/minilm_query.pt2");

    private static final int LOAD_MULTIPLIER = 8;
    private static final int SECONDS = 5;
    private static final RunOptions OPTIONS = RunOptions.defaults().withTimeout(Duration.ofMillis(300));

    private OverloadSection() {}

    static Table measure(List<String> models) throws Exception {
        Table table = new Table(List.of(
                "Model",
                "Capacity, calls/s",
                "Successful, calls/s",
                "Threads, first and second half",
                "RSS, MB, the same"));
        for (String name : models) {
            Map<String, Tensor> inputs = BusySection.readInputs(name);
            try (Model model = Model.load(Workload.directory(name))) {
                measureCapacity(model, inputs);
                double capacity = measureCapacity(model, inputs);
                AtomicInteger successCount = new AtomicInteger();
                try (ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor()) {
                    Runnable request =
                            () -> callers.execute(() -> successCount.addAndGet(tryRun(model, inputs) ? 1 : 0));
                    sendRequests(request, capacity * LOAD_MULTIPLIER, SECONDS / 2.0);
                    long threadCount = readStatus("Threads");
                    long kilobytes = readStatus("VmRSS");
                    sendRequests(request, capacity * LOAD_MULTIPLIER, SECONDS / 2.0);
                    table.row(List.of(
                            name,
                            String.format(Locale.ROOT, "%.0f", capacity),
                            String.format(
                                    Locale.ROOT,
                                    "%.0f (%.0f%%)",
                                    (double) successCount.get() / SECONDS,
                                    100 * successCount.get() / (SECONDS * capacity)),
                            threadCount + ", " + readStatus("Threads"),
                            kilobytes / 1024 + ", " + readStatus("VmRSS") / 1024));
                }
            }
        }
        return table;
    }

    /** With one caller for each core, and no timeout. */
    private static double measureCapacity(Model model, Map<String, Tensor> inputs) throws Exception {
        int coreCount = Runtime.getRuntime().availableProcessors();
        Callable<Double> caller =
                () -> 1000 / BusySection.measureMeanMillis(() -> model.run(inputs), TimeUnit.SECONDS.toNanos(2));
        double capacity = 0;
        try (ExecutorService callers = Executors.newFixedThreadPool(coreCount)) {
            for (var rate : callers.invokeAll(Collections.nCopies(coreCount, caller))) {
                capacity += rate.get();
            }
        }
        return capacity;
    }

    private static void sendRequests(Runnable request, double perSecond, double seconds) {
        long start = System.nanoTime();
        for (long index = 0; index < perSecond * seconds; index++) {
            LockSupport.parkNanos(start + (long) (index * 1e9 / perSecond) - System.nanoTime());
            request.run();
        }
    }

    private static boolean tryRun(Model model, Map<String, Tensor> inputs) {
        try {
            model.run(inputs, OPTIONS);
            return true;
        } catch (TenonException e) {
            if (e.code() != ErrorCode.DEADLINE_EXCEEDED) {
                throw e;
            }
            return false;
        }
    }

    private static long readStatus(String key) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith(key + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
