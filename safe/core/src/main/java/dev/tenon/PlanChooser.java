package dev.tenon;

import dev.tenon.Backend.Candidate;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Tuning;
import dev.tenon.pass.PassPipeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jetbrains.annotations.Nullable;

/** Selects the fastest of a back end's plans whose outputs on a sample match the saved graph's. For one thread. */
final class PlanChooser {
    /** A candidate must win by this much, so that noise doesn't trade a simple plan for an elaborate one. */
    private static final double MARGIN = 0.97;

    /** Where rounding takes the default past the tolerance, others may have this multiple of its error. */
    private static final double ERROR_MULTIPLIER = 2;

    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int WARM_UP_RUNS = 3;
    private static final int ROUNDS = 7;

    /** A candidate that the budget leaves fewer rounds cannot win. */
    private static final int MIN_ROUNDS = 3;

    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(8);
    private static final int MAX_RUNS_IN_ROUND = 2000;

    private final long startTime = System.nanoTime();
    private final long budgetNanos;
    private final Tolerance tolerance;
    private final List<Plan.Trial> trials = new ArrayList<>();

    /** The candidates that have been neither selected nor discarded. */
    private final List<Candidate> remaining = new ArrayList<>();

    private record Comparison(Duration time, Duration baselineTime, boolean isFaster) {}

    PlanChooser(LoadOptions options) {
        budgetNanos = TimeUnit.NANOSECONDS.convert(options.tuningBudget());
        tolerance = options.bfloat16() || options.int8() ? Tolerance.REDUCED_PRECISION : Tolerance.ROUNDING;
    }

    void choose(Tuning tuning) {
        Candidate saved = tuning.savedGraph();
        List<Candidate> candidates = tuning.candidates();
        Candidate byDefault = candidates.getFirst();
        remaining.add(saved);
        remaining.addAll(candidates);
        try {
            Results expected = saved.run();
            if (tolerance.measureError(expected, saved.run()) > 1) {
                var _ = byDefault.run();
                select(byDefault, "its outputs are random, so no other plan can be checked");
                return;
            }
            // A load without a sample would run the default, so only a gross error rules it out.
            Candidate best = null;
            double maxError = 1;
            if (check(byDefault, actual -> Tolerance.REDUCED_PRECISION.measureError(expected, actual) <= 1)) {
                best = byDefault;
                maxError = Math.clamp(
                        ERROR_MULTIPLIER * tolerance.measureError(expected, byDefault.run()), 1, Double.MAX_VALUE);
                trials.add(new Plan.Trial(best.name(), compare(best, null).time(), "the default"));
            }
            double limit = maxError;
            for (Candidate candidate : candidates.subList(1, candidates.size())) {
                if (hasTime()) {
                    boolean wins = check(candidate, actual -> tolerance.measureError(expected, actual) <= limit)
                            && benchmarkCandidate(candidate, best);
                    discard(wins ? best : candidate);
                    best = wins ? candidate : best;
                }
            }
            String reason = "the fastest on the sample of those whose outputs match the saved graph's";
            if (best == null) {
                select(saved, "no rewritten plan matched it on the sample");
            } else {
                select(best, hasTime() ? reason : reason + "; the budget ran out");
            }
        } finally {
            remaining.forEach(Candidate::discard);
        }
    }

    private void select(Candidate candidate, String reason) {
        remaining.remove(candidate);
        candidate.select(new Plan(candidate.name(), reason, candidate.rewrites(), trials));
    }

    private void discard(@Nullable Candidate candidate) {
        if (candidate != null) {
            remaining.remove(candidate);
            candidate.discard();
        }
    }

    /** Returns whether the candidate's outputs match, and records a trial if they don't. */
    private boolean check(Candidate candidate, Predicate<Results> matches) {
        String problem = PassPipeline.runWithFallback(() -> findMismatch(candidate, matches), reason -> reason);
        if (!problem.isEmpty()) {
            trials.add(new Plan.Trial(candidate.name(), null, "ruled out: " + problem));
        }
        return problem.isEmpty();
    }

    /** Empty if the candidate's outputs match. */
    private String findMismatch(Candidate candidate, Predicate<Results> matches) {
        try {
            for (int i = 0; i < WARM_UP_RUNS; i++) {
                if (!matches.test(candidate.run())) {
                    return "its outputs differ from the saved graph's";
                }
            }
            return "";
        } catch (TenonException e) {
            return Objects.requireNonNullElse(e.getMessage(), "")
                    .lines()
                    .findFirst()
                    .orElse("it failed");
        }
    }

    private boolean hasTime() {
        return System.nanoTime() - startTime < budgetNanos;
    }

    /**
     * Returns whether the candidate is faster than {@code baseline} twice, with a pause in between. During a load the JIT
     * compiler often occupies a core, which favours plans that use fewer.
     */
    private boolean benchmarkCandidate(Candidate candidate, @Nullable Candidate baseline) {
        Comparison comparison = compare(candidate, baseline);
        if (baseline != null && comparison.isFaster) {
            LockSupport.parkNanos(PAUSE_NANOS);
            comparison = compare(candidate, baseline);
        }
        if (baseline != null) {
            // Its own trial came earlier, when less of the Java code was compiled.
            Duration latest = comparison.baselineTime;
            trials.replaceAll(trial -> trial.name().equals(baseline.name())
                    ? new Plan.Trial(trial.name(), latest, trial.verdict())
                    : trial);
        }
        String verdict = baseline == null
                ? "the first"
                : (comparison.isFaster ? "faster than " : "no faster than ") + baseline.name();
        trials.add(new Plan.Trial(candidate.name(), comparison.time, verdict));
        return comparison.isFaster;
    }

    /** Times both in alternating rounds. The candidate must win the median round and, as on idle cores, the best one. */
    private Comparison compare(Candidate candidate, @Nullable Candidate baseline) {
        long[] times = new long[ROUNDS];
        double[] ratios = new double[ROUNDS];
        long[] baselineTimes = new long[ROUNDS];
        int rounds = 0;
        do {
            times[rounds] = measureNanos(candidate);
            baselineTimes[rounds] = baseline == null ? Long.MAX_VALUE : measureNanos(baseline);
            ratios[rounds] = (double) times[rounds] / baselineTimes[rounds];
        } while (++rounds < ROUNDS && hasTime());
        Arrays.sort(times, 0, rounds);
        Arrays.sort(baselineTimes, 0, rounds);
        Arrays.sort(ratios, 0, rounds);
        boolean wins = rounds >= MIN_ROUNDS && ratios[rounds / 2] < MARGIN && times[0] < MARGIN * baselineTimes[0];
        return new Comparison(
                Duration.ofNanos(times[rounds / 2]),
                Duration.ofNanos(baselineTimes[rounds / 2]),
                wins || baseline == null);
    }

    /** The median of one round, which ignores the first runs' cold caches. */
    private static long measureNanos(Candidate candidate) {
        long[] times = new long[MAX_RUNS_IN_ROUND];
        long begin = System.nanoTime();
        long now = begin;
        int runs = 0;
        while (runs < times.length && now - begin < ROUND_NANOS) {
            long before = now;
            var _ = candidate.run();
            now = System.nanoTime();
            times[runs++] = now - before;
        }
        Arrays.sort(times, 0, runs);
        return Math.max(1, times[(runs - 1) / 2]);
    }
}
