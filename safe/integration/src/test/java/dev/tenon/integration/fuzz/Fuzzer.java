package dev.tenon.integration.fuzz;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** What Jazzer calls; see {@code .ci/fuzz}. */
public final class Fuzzer {
    /** CPU time, so that a busy machine gives no false finding. */
    private static final Duration MAX_TIME = Duration.ofSeconds(2);

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static FuzzTarget target;
    private static Path file;

    private Fuzzer() {}

    /** Takes a target and a directory, and writes the target's seeds there. */
    public static void main(String[] arguments) throws IOException {
        List<byte[]> seeds = named(arguments[0]).seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i));
        }
    }

    public static void fuzzerInitialize(String[] arguments) throws IOException {
        target = named(arguments[0]);
        file = Files.createTempFile("fuzz", "");
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        long start = THREADS.getCurrentThreadCpuTime();
        target.accept(input, file);
        Duration time = Duration.ofNanos(THREADS.getCurrentThreadCpuTime() - start);
        if (time.compareTo(MAX_TIME) > 0) {
            throw new AssertionError(input.length + " bytes took " + time);
        }
    }

    private static FuzzTarget named(String name) {
        return FuzzTarget.valueOf(name.toUpperCase(Locale.ROOT));
    }
}
