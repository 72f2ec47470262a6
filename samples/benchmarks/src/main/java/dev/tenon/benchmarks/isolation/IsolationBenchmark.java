package dev.tenon.benchmarks.isolation;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.io.Npy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Times each model with and without process isolation, in alternating rounds, because a machine's speed drifts by more
 * than the difference. The arguments are the seconds to warm up and again to measure for, and the models. A model's inputs
 * are the {@code .npy} files in the directory {@code NAME.inputs} beside it.
 */
public final class IsolationBenchmark {
    private static final long ROUND_NANOS = 40_000_000;
    private static final int MIN_CALLS_IN_ROUND = 2;
    private static final long MEMORY_LIMIT = 2L << 30;

    private IsolationBenchmark() {}

    /** Prints a Markdown table. */
    public static void main(String[] arguments) throws IOException {
        long nanos = (long) (Double.parseDouble(arguments[0]) * 1e9);
        System.out.println("| Model | In process, us | Isolated, us | Added, us | Added | Rounds |");
        System.out.println("| --- | --- | --- | --- | --- | --- |");
        for (String path : List.of(arguments).subList(1, arguments.length)) {
            measureModel(Path.of(path), nanos);
        }
    }

    private static void measureModel(Path path, long nanos) throws IOException {
        Map<String, Tensor> inputs = readInputs(path);
        try (Model local = Model.load(path);
                Model isolated = Model.load(
                        path, LoadOptions.defaults().withProcessIsolation(true).withMemoryLimit(MEMORY_LIMIT))) {
            var _ = measureRounds(local, isolated, inputs, nanos);
            List<RoundPair> rounds = measureRounds(local, isolated, inputs, nanos);
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %.1f | %.1f | %+.1f | %+.1f%% | %d |%n",
                    path.getFileName(),
                    computeMedian(rounds.stream().map(RoundPair::localMicros)),
                    computeMedian(rounds.stream().map(RoundPair::isolatedMicros)),
                    computeMedian(rounds.stream().map(pair -> pair.isolatedMicros() - pair.localMicros())),
                    computeMedian(rounds.stream().map(pair -> 100 * (pair.isolatedMicros() / pair.localMicros() - 1))),
                    rounds.size());
        }
    }

    private record RoundPair(double localMicros, double isolatedMicros) {}

    private static List<RoundPair> measureRounds(Model local, Model isolated, Map<String, Tensor> inputs, long nanos) {
        List<RoundPair> rounds = new ArrayList<>();
        long start = System.nanoTime();
        while (System.nanoTime() - start < nanos) {
            rounds.add(new RoundPair(measureMicros(local, inputs), measureMicros(isolated, inputs)));
        }
        return rounds;
    }

    /** The median call of one round. */
    private static double measureMicros(Model model, Map<String, Tensor> inputs) {
        List<Double> times = new ArrayList<>();
        long start = System.nanoTime();
        while (System.nanoTime() - start < ROUND_NANOS || times.size() < MIN_CALLS_IN_ROUND) {
            long callStart = System.nanoTime();
            var _ = model.run(inputs);
            times.add((System.nanoTime() - callStart) / 1e3);
        }
        return computeMedian(times.stream());
    }

    private static double computeMedian(Stream<Double> values) {
        List<Double> sorted = values.sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    private static Map<String, Tensor> readInputs(Path model) throws IOException {
        String name = String.valueOf(model.getFileName()).replaceFirst("\\.pt2?$", "");
        Map<String, Tensor> inputs = new HashMap<>();
        try (Stream<Path> files = Files.list(model.resolveSibling(name + ".inputs"))) {
            files.forEach(file -> inputs.put(String.valueOf(file.getFileName()).replace(".npy", ""), Npy.read(file)));
        }
        return inputs;
    }
}
