package dev.tenon.executor;

import dev.tenon.Tensor;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Value;
import java.util.List;

/** A back end's description of one function, which has no side effects. An {@link Executor} calls it under a lock. */
public interface Lowering {
    /**
     * Records the function for inputs with the dtypes and shapes of {@code examples}, and returns its outputs.
     *
     * @throws dev.tenon.executor.graph.UnsupportedGraphException if the runtime must run such calls
     */
    Outputs lower(GraphBuilder graph, List<Tensor> examples);

    /** A function's outputs, with a name for each. */
    record Outputs(List<String> names, List<Value> values) {}
}
