package dev.tenon.tensorflow.kernel;

import dev.tenon.Tensor;
import java.util.List;
import org.jetbrains.annotations.NotNull;

/** What an op does. It must be thread-safe: callers' threads and TensorFlow's own may all be in it at once. */
@FunctionalInterface
public interface Kernel {
    /**
     * Computes the op's outputs, in order. Whatever it throws fails the call that ran the op, as the cause of a {@link
     * dev.tenon.TenonException}.
     */
    @NotNull
    List<@NotNull Tensor> compute(@NotNull KernelCall call) throws Exception;
}
