package dev.tenon.tensorflow.internal.kernel;

import dev.tenon.Tensor;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.AttrValue;

/** The kernel of one node. Thread-safe. */
@FunctionalInterface
public interface NodeKernel {
    /** Creates the kernel for each node of an op. */
    @FunctionalInterface
    interface Factory {
        /** {@code attributes} are those that the op declares, with defaults filled in. */
        NodeKernel create(String nodeName, Map<String, AttrValue> attributes);
    }

    /**
     * The inputs of one run.
     *
     * @param shapes those of the first {@link NodeKernel#shapeInputCount} inputs
     * @param values the other inputs
     */
    record Inputs(String deviceName, List<long[]> shapes, List<Tensor> values) {}

    /** Returns the outputs, in order. An exception fails the call. */
    List<Tensor> compute(Inputs inputs) throws Exception;

    /** How many leading inputs are not copied, because only their shapes are read. */
    default int shapeInputCount() {
        return 0;
    }
}
