package dev.tenon.benchmarks.report;

import dev.tenon.benchmarks.engines.Library;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One library on one model.
 *
 * @param callMillis the median of the rounds
 * @param error the largest difference from ONNX Runtime's float32 result, as a share of that result's largest value; 0
 *     for a Keras model, which has other weights
 */
record Measurement(double callMillis, double loadMillis, double firstCallMillis, double peakMegabytes, double error) {
    private static final int ROUND_COUNT = 5;
    private static final double MAX_FLOAT32_ERROR = 1e-3;

    /** The JIT compiler takes a core for about this many rounds. */
    private static final int WARM_UP_ROUND_COUNT = 10;

    /** Lets the threads of the library that ran last stop spinning. */
    private static final Duration PAUSE = Duration.ofMillis(60);

    /**
     * Measures the libraries in alternating rounds, so that all meet the same changes in the machine's speed.
     *
     * @param libraries starts with ONNX Runtime
     * @param directories gives the directory that has a library's models
     */
    static Map<Library, Measurement> measure(
            String model,
            List<Library> libraries,
            Function<Library, String> directories,
            List<String> flags,
            Duration round)
            throws IOException, InterruptedException {
        List<Worker> workers = new ArrayList<>();
        try {
            for (Library library : libraries) {
                Worker worker = new Worker(flags, library, directories.apply(library), model);
                workers.add(worker);
                worker.runRound(round.multipliedBy(WARM_UP_ROUND_COUNT));
            }
            List<List<Worker.Round>> rounds = workers.stream()
                    .<List<Worker.Round>>map(_ -> new ArrayList<>())
                    .toList();
            for (int i = 0; i < ROUND_COUNT * workers.size(); i++) {
                Thread.sleep(PAUSE);
                rounds.get(i % workers.size())
                        .add(workers.get(i % workers.size()).runRound(round));
            }
            Map<Library, Measurement> results = new EnumMap<>(Library.class);
            for (int i = 0; i < workers.size(); i++) {
                results.put(
                        libraries.get(i),
                        summarize(
                                libraries.get(i),
                                workers.get(i).start(),
                                workers.getFirst().start(),
                                rounds.get(i)));
            }
            return results;
        } finally {
            workers.forEach(Worker::close);
        }
    }

    private static Measurement summarize(
            Library library, Worker.Start start, Worker.Start reference, List<Worker.Round> rounds) throws IOException {
        double error = library.runtime().equals("torch") ? Probe.computeError(start.output(), reference.output()) : 0;
        if (!library.isInt8() && !(error <= MAX_FLOAT32_ERROR)) {
            throw new IOException(library.id() + " differs from ONNX Runtime by " + error);
        }
        double callMillis =
                findMedian(rounds.stream().map(Worker.Round::callMillis).toList());
        return new Measurement(
                callMillis,
                start.loadMillis(),
                start.firstCallMillis(),
                rounds.getLast().peakMegabytes(),
                error);
    }

    static double findMedian(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}
