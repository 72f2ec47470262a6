package dev.tenon.benchmarks.report;

import dev.tenon.benchmarks.engines.Workload;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/** The five models with default options at batch 1 and 32, with 1, 2 and 16 callers. */
final class LoadSection {
    private LoadSection() {}

    static Table measure(Rivalry rivalry, Jmh jmh) throws RunnerException {
        Table table = new Table(List.of(
                rivalry.runtime(),
                "batch",
                "callers",
                "Tenon",
                rivalry.peerName(),
                "speed-up",
                "p99, Tenon",
                "p99, peer",
                "p99 speed-up"));
        for (String model : Workload.MODELS) {
            for (int batch : List.of(1, 32)) {
                for (int callers : batch == 1 ? List.of(2, 16) : List.of(1, 2, 16)) {
                    table.row(row(rivalry, jmh, model, batch, callers));
                }
            }
        }
        return table;
    }

    private static List<Object> row(Rivalry rivalry, Jmh jmh, String model, int batch, int callers)
            throws RunnerException {
        Timing tenon = jmh.model(rivalry.tenon(), model, batch, callers);
        Timing peer = jmh.peer(rivalry, model, batch, callers);
        List<Object> cells =
                new ArrayList<>(List.of(model, batch, callers, tenon, peer, Table.speedUp(peer.mean(), tenon.mean())));
        cells.addAll(
                callers == 1
                        ? List.of("", "", "")
                        : List.of(
                                Timing.number(tenon.p99()),
                                Timing.number(peer.p99()),
                                Table.speedUp(peer.p99(), tenon.p99())));
        return cells;
    }
}
