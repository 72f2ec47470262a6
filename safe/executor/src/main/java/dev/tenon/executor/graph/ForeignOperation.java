package dev.tenon.executor.graph;

import dev.tenon.Tensor;
import java.util.List;

/** An operator without side effects that the back end's runtime computes in the middle of a plan. Thread-safe. */
public interface ForeignOperation {
    /**
     * Runs on the calling thread alone.
     *
     * @throws dev.tenon.TenonException if the runtime refuses the inputs
     */
    List<Tensor> run(List<Tensor> inputs);
}
