package dev.tenon.benchmarks.report;

import com.google.gson.Gson;
import com.sun.management.ThreadMXBean;
import dev.tenon.benchmarks.engines.Library;
import dev.tenon.benchmarks.engines.Workload;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/**
 * What happens once in a process, measured in a JVM of its own.
 *
 * @param startMillis from the start of the JVM until the runtime is loaded
 * @param heapBytes allocated by one call, after the first twenty
 * @param output the model's result
 */
record Probe(
        double startMillis,
        double loadMillis,
        double firstCallMillis,
        double peakMegabytes,
        long heapBytes,
        List<Float> output) {
    private static final int CALLS = 20;

    /** Runs a new JVM; with {@code cache} given, one whose library extracts its native code there. */
    static Probe run(Library library, String model, List<String> flags, Path cache)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(flags);
        command.add("-Dorg.bytedeco.javacpp.cachedir=" + cache.resolve("javacpp"));
        command.addAll(
                List.of("-cp", System.getProperty("java.class.path"), Probe.class.getName(), library.id(), model));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("TENON_CACHE_DIR", cache.resolve("tenon").toString());
        builder.environment().put("DJL_CACHE_DIR", cache.resolve("djl").toString());
        Process process = builder.start();
        List<String> lines = process.inputReader().lines().toList();
        if (process.waitFor() != 0) {
            throw new IOException("This failed: " + String.join(" ", command));
        }
        return new Gson().fromJson(lines.get(lines.size() - 1), Probe.class);
    }

    public static void main(String[] arguments) throws Exception {
        Library library = Library.of(arguments[0]);
        library.start();
        long started = System.currentTimeMillis();
        Workload workload = Workload.of(library.runtime(), arguments[1], 1);
        long begin = System.nanoTime();
        Callable<Object> call = library.load(workload).caller();
        long loaded = System.nanoTime();
        float[] values = (float[]) call.call();
        long called = System.nanoTime();

        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = 0;
        for (int i = 0; i <= CALLS; i++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            values = (float[]) call.call();
            allocated = threads.getCurrentThreadAllocatedBytes() - before;
        }
        double start = (double) (started - ManagementFactory.getRuntimeMXBean().getStartTime());
        System.out.println(new Gson()
                .toJson(new Probe(
                        start,
                        (loaded - begin) / 1e6,
                        (called - loaded) / 1e6,
                        readPeakMegabytes(),
                        allocated,
                        toList(values))));
    }

    static List<Float> toList(float[] values) {
        return IntStream.range(0, values.length).mapToObj(i -> values[i]).toList();
    }

    static double readPeakMegabytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmHWM"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .sum();
    }

    /** The largest difference from a reference, as a share of the reference's largest value. */
    double errorAgainst(Probe reference) {
        return computeError(output, reference.output);
    }

    static double computeError(List<Float> output, List<Float> reference) {
        double difference = 0;
        double largest = 0;
        for (int i = 0; i < output.size(); i++) {
            difference = Math.max(difference, Math.abs(output.get(i) - reference.get(i)));
            largest = Math.max(largest, Math.abs(reference.get(i)));
        }
        return difference / largest;
    }
}
