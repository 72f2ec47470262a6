package dev.tenon.benchmarks.report;

import dev.tenon.LoadOptions;
import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.benchmarks.engines.Library;
import dev.tenon.benchmarks.engines.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** One caller on a machine where something else keeps one core busy, beside ONNX Runtime. The sides alternate. */
final class BusySection {
    static final List<String> MODELS = List.of(
            "real/minilm_query.pt2",
            "real/mobilenet_v3.pt2",
            "real/resnet50.pt2",
            "real/keras/minilm_query",
            "real/keras/mobilenet_v3",
            "real/keras/resnet50");

    private static final int ROUND_COUNT = 5;
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long WARM_UP_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Lets the spinning threads of the previous side fall asleep. */
    private static final long PAUSE_MILLIS = 120;

    private BusySection() {}

    private enum Competitor {
        NONE,
        THREAD,
        PROCESS;

        AutoCloseable start() throws IOException {
            return switch (this) {
                case NONE -> () -> {};
                case THREAD -> Thread.ofPlatform().daemon().start(BusySection::spin)::interrupt;
                case PROCESS -> new ProcessBuilder("sh", "-c", "while :; do :; done").start()::destroy;
            };
        }
    }

    static Table measure(List<String> models) throws Exception {
        Table table = new Table(List.of("Model", "Busy", "Default, ms", "`withThreads(1)`, ms", "ONNX Runtime, ms"));
        for (String model : models) {
            addRows(table, model);
        }
        return table;
    }

    private static void addRows(Table table, String model) throws Exception {
        Path file = Workload.directory(model);
        Map<String, Tensor> inputs = readInputs(model);
        try (Model standard = Model.load(file);
                Model singleThreaded = Model.load(file, LoadOptions.defaults().withThreads(1))) {
            List<Callable<Object>> sides = List.of(
                    () -> standard.run(inputs).single().toFloatArray(),
                    () -> singleThreaded.run(inputs).single().toFloatArray(),
                    Library.ONNX_RUNTIME
                            .load(findWorkload(model.replace("/keras", "")))
                            .caller());
            for (Callable<Object> side : sides) {
                measureMeanMillis(side, WARM_UP_NANOS);
            }
            for (Competitor competitor : Competitor.values()) {
                List<String> row =
                        new ArrayList<>(List.of(model, competitor.name().toLowerCase(Locale.ROOT)));
                try (var _ = competitor.start()) {
                    row.addAll(measureAlternately(sides));
                }
                table.row(row);
            }
        }
    }

    private static Workload findWorkload(String model) {
        int slash = model.lastIndexOf('/');
        return Workload.of(model.substring(0, slash), model.substring(slash + 1).replace(".pt2", ""), 1);
    }

    /** {@code model} is a path below the directory of all models. */
    static Map<String, Tensor> readInputs(String model) {
        return findWorkload(model).inputs().stream()
                .collect(Collectors.toMap(Workload.Input::name, Workload.Input::toTensor));
    }

    /** For each side, the median of its rounds. */
    private static List<String> measureAlternately(List<Callable<Object>> sides) throws Exception {
        List<List<Double>> rounds =
                sides.stream().<List<Double>>map(_ -> new ArrayList<>()).toList();
        for (int i = 0; i < ROUND_COUNT * sides.size(); i++) {
            Thread.sleep(PAUSE_MILLIS);
            rounds.get(i % sides.size()).add(measureMeanMillis(sides.get(i % sides.size()), ROUND_NANOS));
        }
        rounds.forEach(Collections::sort);
        return rounds.stream()
                .map(times -> String.format(Locale.ROOT, "%.2f", times.get(ROUND_COUNT / 2)))
                .toList();
    }

    static double measureMeanMillis(Callable<?> call, long durationNanos) throws Exception {
        long start = System.nanoTime();
        int callCount = 0;
        do {
            call.call();
            callCount++;
        } while (System.nanoTime() - start < durationNanos);
        return (System.nanoTime() - start) / 1e6 / callCount;
    }

    private static void spin() {
        while (!Thread.currentThread().isInterrupted()) {
            Thread.onSpinWait();
        }
    }
}
