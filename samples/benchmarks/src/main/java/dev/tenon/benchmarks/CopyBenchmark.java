package dev.tenon.benchmarks;

import dev.tenon.benchmarks.engines.Library;
import dev.tenon.benchmarks.engines.Workload;
import java.util.concurrent.Callable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Large inputs into a model that gives them back. */
@State(Scope.Benchmark)
public class CopyBenchmark {
    @Param({"tenon", "peer"})
    public String library;

    @Param({"tensorflow", "torch"})
    public String runtime;

    @Param({"10000 strings", "64 MB"})
    public String input;

    private Callable<Object> call;

    @Setup
    public void load() throws Exception {
        boolean torch = runtime.equals("torch");
        Library ours = torch ? Library.TENON_TORCH : Library.TENON_TF;
        Library peer = torch ? Library.DJL : Library.TF_JAVA_CALLER;
        Workload workload =
                input.endsWith("strings") ? Workload.strings(runtime, 10_000) : Workload.floats(runtime, 16 << 20);
        call = (library.equals("tenon") ? ours : peer).load(workload).caller();
    }

    @Benchmark
    public Object inAndOut() throws Exception {
        return call.call();
    }
}
