package dev.tenon.benchmarks;

import dev.tenon.Model;
import dev.tenon.Outputs;
import dev.tenon.Tensor;
import dev.tenon.benchmarks.engines.Workload;
import dev.tenon.serving.Batcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** The time for each request of one row to {@code mlp}: 64 in flight through a batcher, or one call after another. */
@State(Scope.Benchmark)
public class BatcherBenchmark {
    private static final int IN_FLIGHT = 64;

    @Param({"tenon-batcher", "single-calls"})
    public String library;

    @Param({"tensorflow", "torch"})
    public String runtime;

    private final float[][] rows = new float[IN_FLIGHT][784];
    private final List<CompletableFuture<Outputs>> inFlight = new ArrayList<>();
    private Model model;
    private Batcher batcher;

    @Setup
    public void open() {
        Random random = new Random(0);
        for (float[] row : rows) {
            for (int i = 0; i < row.length; i++) {
                row[i] = (float) random.nextGaussian();
            }
        }
        model = Model.load(Workload.of(runtime, "mlp", 1).file(runtime.equals("torch") ? ".pt" : ""));
        batcher = Batcher.open(model.defaultFunction());
        if (library.equals("tenon-batcher")) {
            for (int i = 0; i < IN_FLIGHT; i++) {
                inFlight.add(batcher.submit(request(i)));
            }
        }
    }

    @TearDown
    public void close() {
        batcher.close();
        model.close();
    }

    /** Each answer is followed at once by a new request. */
    @Benchmark
    @OperationsPerInvocation(IN_FLIGHT)
    public void mlp(Blackhole sink) {
        for (int i = 0; i < IN_FLIGHT; i++) {
            if (inFlight.isEmpty()) {
                sink.consume(model.run(request(i)).single().toFloatArray());
            } else {
                sink.consume(inFlight.get(i).join().single().toFloatArray());
                inFlight.set(i, batcher.submit(request(i)));
            }
        }
    }

    private Map<String, Tensor> request(int index) {
        return Map.of("x", Tensor.wrap(rows[index], 1, rows[index].length));
    }
}
