package dev.tenon.executor.step;

import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.memory.Mapping;
import dev.tenon.executor.memory.Memory;
import java.util.List;

/** Measures float32 weights, once for the model, for the passes whose preconditions depend on them. */
public final class WeightMagnitudes {
    private static final int FLOATS_PER_CALL = 1 << 20;

    private WeightMagnitudes() {}

    /** The largest magnitude in {@code weight}, or infinity if it has a NaN. */
    public static double findLargest(Buffer weight, WeightStore store) {
        return store.derive(List.of(WeightMagnitudes.class, weight), Double.class, weight.view(), () -> {
            KernelArguments arguments = new KernelArguments(false);
            try (Mapping results = new Mapping(Long.BYTES)) {
                arguments.setOperand(1, results.address(), 0).setOperand(2, results.address() + Float.BYTES, 0);
                double largest = 0;
                for (long start = 0; start < weight.elementCount(); start += FLOATS_PER_CALL) {
                    arguments.setOperand(0, weight.location() + start * Float.BYTES, 0);
                    OutlierDetector.MEASURE.call(
                            arguments, 1, (int) Math.min(FLOATS_PER_CALL, weight.elementCount() - start));
                    if (Float.isNaN(Memory.getFloat(results.address() + Float.BYTES))) {
                        return Double.POSITIVE_INFINITY;
                    }
                    largest = Math.max(largest, Memory.getFloat(results.address()));
                }
                return largest;
            }
        });
    }
}
