package dev.tenon.tensorflow.internal.model;

import dev.tenon.Plan;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.tensorflow.internal.Marshalling;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** Computes an entry's outputs. Thread-safe. */
interface Runner {
    /** The inputs are in the entry's order, with null for those that the graph has a default for. */
    Tensor[] run(Tensor[] inputs, int threads);

    /**
     * Like {@link #run}, in native memory. The inputs stay the caller's, and it deletes the outputs. This default copies
     * both.
     */
    default List<TF_Tensor> runNative(List<@Nullable TF_Tensor> inputs, int threads) {
        Tensor[] copies = inputs.stream()
                .map(input -> input == null ? null : Marshalling.fromNative(input))
                .toArray(Tensor[]::new);
        return Stream.of(run(copies, threads)).map(Marshalling::toNative).toList();
    }

    Plan plan();
}
