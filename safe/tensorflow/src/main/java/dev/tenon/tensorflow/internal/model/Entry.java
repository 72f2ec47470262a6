package dev.tenon.tensorflow.internal.model;

import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * A way into a graph: a signature of a SavedModel, or all of a GraphDef.
 *
 * @param targets nodes that a call runs for their effect alone
 */
record Entry(String name, List<Port> inputs, List<Port> outputs, List<String> targets) {
    /**
     * An input or output, and the graph's tensor behind it.
     *
     * @param fallback the signature's value for an input that is left out; an optional input without one is not fed
     */
    record Port(TensorSpec spec, String tensor, @Nullable Tensor fallback) {}

    List<String> feeds() {
        return inputs.stream().map(Port::tensor).toList();
    }

    /** The feeds that every call gives. */
    List<String> requiredFeeds() {
        return inputs.stream()
                .filter(input -> !input.spec().optional() || input.fallback() != null)
                .map(Port::tensor)
                .toList();
    }

    List<String> fetches() {
        return outputs.stream().map(Port::tensor).toList();
    }

    /** What a call must compute. */
    List<String> roots() {
        return Stream.concat(fetches().stream(), targets.stream()).toList();
    }
}
