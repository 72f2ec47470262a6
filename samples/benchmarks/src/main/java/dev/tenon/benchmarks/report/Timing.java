package dev.tenon.benchmarks.report;

import java.util.Locale;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.util.ListStatistics;

/**
 * The time of one call, in microseconds.
 *
 * @param mean the median of the iterations' means, which one disturbed iteration doesn't move
 * @param spread the standard deviation of those means
 * @param p99 of single calls, where they were sampled
 */
record Timing(double mean, double spread, double p99) {
    static Timing of(RunResult result) {
        ListStatistics iterations = new ListStatistics();
        result.getBenchmarkResults()
                .forEach(fork -> fork.getIterationResults()
                        .forEach(iteration ->
                                iterations.addValue(iteration.getPrimaryResult().getScore())));
        return new Timing(
                iterations.getPercentile(50),
                iterations.getStandardDeviation(),
                result.getPrimaryResult().getStatistics().getPercentile(99));
    }

    /** Three significant digits, without an exponent. */
    static String number(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }

    @Override
    public String toString() {
        return number(mean) + " ± " + Math.round(100 * spread / mean) + "%";
    }
}
