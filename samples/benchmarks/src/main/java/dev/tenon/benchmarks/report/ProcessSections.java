package dev.tenon.benchmarks.report;

import dev.tenon.benchmarks.engines.Library;
import dev.tenon.benchmarks.engines.Workload;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;

/** The sections that need whole processes: start-up, loading, memory, and how far results are from the peer's. */
final class ProcessSections implements AutoCloseable {
    private static final int REPEATS = 3;

    private final Jmh jmh;
    /** Empty at first, so the first start of each library is a cold one. */
    private final Path cache = Files.createTempDirectory("tenon-benchmark");

    ProcessSections(Jmh jmh) throws IOException {
        this.jmh = jmh;
    }

    Table startUp() throws IOException, InterruptedException {
        Table table = new Table(List.of("", "", "Tenon", "peer", "peer / Tenon"));
        for (Rivalry rivalry : Rivalry.ALL) {
            Library peer = rivalry.peers().get(0);
            String runtime = rivalry.runtime();
            row(
                    table,
                    runtime,
                    "start, cold cache, ms",
                    List.of(probe(rivalry.tenon(), "tiny")),
                    List.of(probe(peer, "tiny")),
                    Probe::startMillis);
            for (String model : Workload.MODELS) {
                List<Probe> ours = new ArrayList<>();
                List<Probe> theirs = new ArrayList<>();
                for (int i = 0; i < REPEATS; i++) {
                    ours.add(probe(rivalry.tenon(), model));
                    theirs.add(probe(peer, model));
                }
                if (model.equals("tiny")) {
                    row(table, runtime, "start, warm cache, ms", ours, theirs, Probe::startMillis);
                    row(table, runtime, "tiny: heap for a call, bytes", ours, theirs, probe ->
                            (double) probe.heapBytes());
                }
                row(table, runtime, model + ": load, ms", ours, theirs, Probe::loadMillis);
                row(table, runtime, model + ": first call, ms", ours, theirs, Probe::firstCallMillis);
                row(table, runtime, model + ": peak RSS, MB", ours, theirs, Probe::peakMegabytes);
                if (ours.get(0).errorAgainst(theirs.get(0)) > 1e-3) {
                    throw new IOException("Tenon and " + peer.id() + " disagree on " + model);
                }
            }
        }
        return table;
    }

    Table bfloat16() throws IOException, InterruptedException, RunnerException {
        Table table = new Table(List.of("", "model", "bfloat16", "peer, float32", "speed-up", "error"));
        for (Rivalry rivalry : Rivalry.ALL) {
            for (String model : List.of("encoder", "resnet")) {
                Timing ours = jmh.model(rivalry.bfloat16(), model, 1, 1);
                Timing theirs = jmh.peer(rivalry, model, 1, 1);
                double error = probe(rivalry.bfloat16(), model)
                        .errorAgainst(probe(rivalry.peers().get(0), model));
                table.row(List.of(
                        rivalry.runtime(),
                        model,
                        ours,
                        theirs,
                        Table.speedUp(theirs.mean(), ours.mean()),
                        String.format(Locale.ROOT, "%.2f%%", 100 * error)));
            }
        }
        return table;
    }

    private Probe probe(Library library, String model) throws IOException, InterruptedException {
        // Tenon links its libraries into JavaCPP's cache, which would warm a shared one for TensorFlow-Java.
        return Probe.run(library, model, jmh.flags(), cache.resolve(library.id()));
    }

    private static void row(
            Table table,
            String runtime,
            String label,
            List<Probe> ours,
            List<Probe> theirs,
            ToDoubleFunction<Probe> figure) {
        double tenon = median(ours, figure);
        double peer = median(theirs, figure);
        table.row(List.of(runtime, label, Timing.number(tenon), Timing.number(peer), Table.speedUp(peer, tenon)));
    }

    private static double median(List<Probe> probes, ToDoubleFunction<Probe> figure) {
        return probes.stream().mapToDouble(figure).sorted().toArray()[probes.size() / 2];
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> paths = Files.walk(cache)) {
            paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }
}
