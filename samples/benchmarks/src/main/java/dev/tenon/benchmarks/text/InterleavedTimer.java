package dev.tenon.benchmarks.text;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Times the sides of a comparison in alternating rounds, so that a drifting machine affects them alike. */
final class InterleavedTimer {
    private static final int ROUND_COUNT = 5;

    /** The JIT compiler occupies a core during the first thousand or so short calls. */
    private static final int WARM_UP_ROUND_COUNT = 6;
    /** Lets the previous side's worker threads stop spinning. */
    private static final Duration PAUSE = Duration.ofMillis(100);

    private InterleavedTimer() {}

    /** Each side's median milliseconds for one call, over all rounds. */
    static Map<String, Double> measure(Map<String, ? extends Supplier<?>> sides, Duration roundDuration)
            throws InterruptedException {
        Map<String, List<Long>> samples = new LinkedHashMap<>();
        for (int round = -WARM_UP_ROUND_COUNT; round < ROUND_COUNT; round++) {
            for (Map.Entry<String, ? extends Supplier<?>> side : sides.entrySet()) {
                Thread.sleep(PAUSE);
                List<Long> durations = runFor(side.getValue(), roundDuration);
                if (round >= 0) {
                    samples.computeIfAbsent(side.getKey(), _ -> new ArrayList<>())
                            .addAll(durations);
                }
            }
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        samples.forEach((name, durations) ->
                medians.put(name, durations.stream().sorted().toList().get(durations.size() / 2) / 1e6));
        return medians;
    }

    private static List<Long> runFor(Supplier<?> call, Duration duration) {
        List<Long> durations = new ArrayList<>();
        long deadline = System.nanoTime() + duration.toNanos();
        do {
            long start = System.nanoTime();
            Objects.requireNonNull(call.get());
            durations.add(System.nanoTime() - start);
        } while (System.nanoTime() < deadline);
        return durations;
    }
}
