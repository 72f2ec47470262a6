package dev.tenon.benchmarks.report;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.RunResult;

/** Every other benchmark, with a row for all the results that differ only in their {@code library} parameter. */
final class OtherSection {
    private static final String LIBRARY = "library";

    private OtherSection() {}

    static Table table(Collection<RunResult> results) {
        Map<String, Map<String, Timing>> rows = new TreeMap<>();
        for (RunResult result : results) {
            BenchmarkParams params = result.getParams();
            String library = params.getParamsKeys().contains(LIBRARY) ? params.getParam(LIBRARY) : "tenon";
            rows.computeIfAbsent(label(params), _ -> new LinkedHashMap<>()).put(library, Timing.of(result));
        }
        Table table = new Table(List.of("benchmark", "Tenon", "compared with", "speed-up"));
        rows.forEach((label, timings) ->
                table.row(List.of(label, cell(timings, true), cell(timings, false), speedUp(timings))));
        return table;
    }

    private static String label(BenchmarkParams params) {
        String name = params.getBenchmark().replaceFirst(".*\\.(\\w+)Benchmark\\.", "$1.");
        return params.getParamsKeys().stream()
                .filter(key -> !key.equals(LIBRARY))
                .map(key -> ", " + params.getParam(key))
                .collect(Collectors.joining("", "`" + name + "`", ""));
    }

    private static String cell(Map<String, Timing> timings, boolean ours) {
        return timings.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith("tenon") == ours)
                .map(entry -> (entry.getKey().equals("tenon") ? "" : entry.getKey() + ": ") + entry.getValue())
                .collect(Collectors.joining("; "));
    }

    private static String speedUp(Map<String, Timing> timings) {
        double peer = fastest(timings, false);
        double tenon = fastest(timings, true);
        return Double.isNaN(peer / tenon) ? "" : Table.speedUp(peer, tenon);
    }

    private static double fastest(Map<String, Timing> timings, boolean ours) {
        return timings.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith("tenon") == ours)
                .mapToDouble(entry -> entry.getValue().mean())
                .min()
                .orElse(Double.NaN);
    }
}
