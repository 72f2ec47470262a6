package dev.tenon.batch;

import dev.tenon.ModelFunction;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import java.util.Arrays;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** What signatures and shapes say about the first axis. */
public final class BatchAxis {
    private BatchAxis() {}

    /** Whether the signature lets this value have any number of rows. */
    public static boolean isOpen(TensorSpec spec) {
        List<Long> shape = spec.shape();
        return spec.kind() != TensorSpec.Kind.SCALAR && (shape == null || (!shape.isEmpty() && shape.get(0) < 0));
    }

    /** The dtype and every dimension but the first: tensors can be joined if theirs are equal. */
    public static List<Object> rowType(Tensor tensor) {
        long[] shape = Tensors.shape(tensor);
        Object[] type = new Object[shape.length];
        Arrays.setAll(type, axis -> axis == 0 ? tensor.dtype() : (Object) shape[axis]);
        return Arrays.asList(type);
    }

    /** Why the signature alone rules out joining calls of {@code function}, or null if it doesn't. */
    public static @Nullable String obstacle(ModelFunction function) {
        if (function.changesState()) {
            return "it changes the model's state, so one call on joined rows is not the same as separate calls";
        }
        if (function.inputs().stream().noneMatch(BatchAxis::isOpen)) {
            return "no input has a first axis of varying size; the inputs are " + function.inputs()
                    + ". Export the model with a dynamic batch size";
        }
        return function.outputs().stream()
                .filter(output -> !isOpen(output))
                .map(output -> doesNotFollow(output.name(), "it is " + output.describe()))
                .findFirst()
                .orElse(null);
    }

    /** The wording of every such refusal. */
    public static String doesNotFollow(String output, String evidence) {
        return "output " + Names.quote(output) + " does not follow the batch axis: " + evidence;
    }
}
