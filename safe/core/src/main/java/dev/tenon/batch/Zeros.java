package dev.tenon.batch;

import dev.tenon.DType;
import dev.tenon.ModelFunction;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/** Inputs generated from a signature, for when there are no real ones. */
public final class Zeros {
    private Zeros() {}

    /** One row of zeros for each required input, or null if the signature says too little. */
    public static @Nullable Map<String, Tensor> inputsOf(ModelFunction function) {
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        for (TensorSpec input : function.inputs()) {
            DType dtype = input.dtype();
            List<Long> shape = input.shape();
            if (input.optional()) {
                continue;
            }
            if (dtype == null || shape == null) {
                return null;
            }
            long[] sizes = shape.stream().mapToLong(size -> size < 0 ? 1 : size).toArray();
            inputs.put(input.name(), Tensor.zeros(dtype, sizes));
        }
        return inputs;
    }
}
