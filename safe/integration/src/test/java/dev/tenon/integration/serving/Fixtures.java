package dev.tenon.integration.serving;

import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.serving.Batcher;
import dev.tenon.testing.Corpus;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The models of {@code make_serving.py} on one runtime, and ways to send them requests. */
enum Fixtures {
    TENSORFLOW,
    TORCH;

    Path path(String model) {
        return Corpus.path("serving/" + name().toLowerCase(Locale.ROOT) + "/" + model);
    }

    Model rows() {
        return Model.load(path("rows"));
    }

    static Tensor filled(float value, int rows, int width) {
        float[] data = new float[rows * width];
        Arrays.fill(data, value);
        return Tensor.of(data, rows, width);
    }

    /** One row of four equal values. */
    static Tensor row(float value) {
        return filled(value, 1, 4);
    }

    static Map<String, Tensor> x(float value) {
        return Map.of("x", row(value));
    }

    /** Submits without a pause, so that most requests arrive while an earlier one runs. */
    static List<CompletableFuture<Outputs>> burst(Batcher batcher, int count, IntFunction<Map<String, Tensor>> inputs) {
        List<Map<String, Tensor>> prepared =
                IntStream.range(0, count).mapToObj(inputs).toList();
        return prepared.stream().map(batcher::submit).toList();
    }

    /** Repeats {@code round} until that many requests have joined another's batch; the scheduler decides how soon. */
    static void untilJoined(Batcher batcher, int requests, Runnable round) {
        long goal = joined(batcher) + requests;
        while (joined(batcher) < goal) {
            round.run();
        }
    }

    private static long joined(Batcher batcher) {
        return batcher.stats().requests() - batcher.stats().batches();
    }
}
