package dev.tenon.benchmarks;

import dev.tenon.Model;
import dev.tenon.Tensor;
import dev.tenon.benchmarks.engines.Workload;
import dev.tenon.samples.kotlin.BenchmarkCall;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The same call from Kotlin and from Java, on the model where a wrapper's cost would show most. */
@State(Scope.Benchmark)
public class KotlinBenchmark {
    @Param({"tenon-kotlin", "java"})
    public String library;

    private Model model;
    private float[] features;
    private boolean kotlin;

    @Setup
    public void open() {
        Workload workload = Workload.of("tensorflow", "tiny", 1);
        model = Model.load(workload.file(""));
        features = (float[]) workload.inputs().get(0).data();
        kotlin = library.equals("tenon-kotlin");
    }

    @TearDown
    public void close() {
        model.close();
    }

    @Benchmark
    public float[] tiny() {
        return kotlin
                ? BenchmarkCall.call(model, features)
                : model.run(Map.of("x", Tensor.of(features, 1, features.length)))
                        .single()
                        .toFloatArray();
    }
}
