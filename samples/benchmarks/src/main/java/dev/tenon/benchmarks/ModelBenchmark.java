package dev.tenon.benchmarks;

import dev.tenon.benchmarks.engines.Engine;
import dev.tenon.benchmarks.engines.Library;
import dev.tenon.benchmarks.engines.Workload;
import java.util.concurrent.Callable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One call of a model that all threads share, from Java arrays to a Java array. */
@State(Scope.Benchmark)
public class ModelBenchmark {
    @Param({"tenon-tf", "tf-java-caller", "tenon-torch", "djl"})
    public String library;

    @Param({"tiny", "ranker", "mlp", "encoder", "resnet"})
    public String model;

    @Param("1")
    public int batch;

    private Engine engine;

    /** One thread's way into the engine. */
    @State(Scope.Thread)
    public static class Caller {
        private Callable<Object> call;

        @Setup
        public void open(ModelBenchmark benchmark) {
            call = benchmark.engine.caller();
        }
    }

    @Setup
    public void load() throws Exception {
        Library chosen = Library.of(library);
        engine = chosen.load(Workload.of(chosen.runtime(), model, batch));
    }

    @Benchmark
    public Object call(Caller caller) throws Exception {
        return caller.call.call();
    }
}
