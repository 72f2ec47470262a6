package dev.tenon.benchmarks.report;

import com.google.gson.Gson;
import dev.tenon.benchmarks.engines.Library;
import dev.tenon.benchmarks.engines.Workload;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** A JVM that holds one model in one library, and calls it whenever it is asked to, so that libraries can alternate. */
final class Worker implements AutoCloseable {
    /** Marks a reply among whatever a library prints. */
    private static final String REPLY_PREFIX = "reply ";

    private static final Gson GSON = new Gson();

    private final Process process;
    private final String description;
    private final Start start;

    /** What happens once in a process. */
    record Start(double loadMillis, double firstCallMillis, List<Float> output) {}

    /** The median time of the calls of one round, and the process's peak RSS so far. */
    record Round(double callMillis, double peakMegabytes) {}

    /** Starts the JVM, and waits until it has made its first call. {@code directory} is relative to the models'. */
    Worker(List<String> flags, Library library, String directory, String model) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(flags);
        command.addAll(List.of(
                "-cp", System.getProperty("java.class.path"), Worker.class.getName(), library.id(), directory, model));
        description = library.id() + " on " + model;
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        start = readReply(Start.class);
    }

    Start start() {
        return start;
    }

    /** Calls the model for {@code duration}, and at least once. */
    Round runRound(Duration duration) throws IOException {
        process.outputWriter()
                .append(Long.toString(duration.toNanos()))
                .append('\n')
                .flush();
        return readReply(Round.class);
    }

    private <T> T readReply(Class<T> type) throws IOException {
        StringBuilder log = new StringBuilder();
        for (String line = process.inputReader().readLine();
                line != null;
                line = process.inputReader().readLine()) {
            if (line.startsWith(REPLY_PREFIX)) {
                return GSON.fromJson(line.substring(REPLY_PREFIX.length()), type);
            }
            log.append('\n').append(line);
        }
        throw new IOException(description + " failed:" + log);
    }

    @Override
    public void close() {
        process.destroy();
    }

    public static void main(String[] arguments) throws Exception {
        Library library = Library.of(arguments[0]);
        library.start();
        Workload workload = Workload.of(arguments[1], arguments[2], 1);
        long begin = System.nanoTime();
        Callable<Object> call = library.load(workload).caller();
        long loaded = System.nanoTime();
        float[] values = (float[]) call.call();
        long called = System.nanoTime();
        reply(new Start((loaded - begin) / 1e6, (called - loaded) / 1e6, Probe.toList(values)));

        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            List<Double> times = new ArrayList<>();
            long now = System.nanoTime();
            long deadline = now + Long.parseLong(request);
            do {
                long before = now;
                call.call();
                now = System.nanoTime();
                times.add((now - before) / 1e6);
            } while (now < deadline);
            reply(new Round(Measurement.findMedian(times), Probe.readPeakMegabytes()));
        }
    }

    private static void reply(Object value) {
        System.out.println(REPLY_PREFIX + GSON.toJson(value));
    }
}
