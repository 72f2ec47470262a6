package dev.tenon.torch.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** Reads the constants that rewrites work on. The readers of model files make no constant of a tensor that is written. */
final class Weights {
    private Weights() {}

    /** The value if it is a constant, ordinary, non-empty float32 tensor of this rank. */
    static @Nullable Handle of(Value value, int rank, Handles scratch) {
        Handle constant = value.kind() == TorchType.Kind.TENSOR ? value.constant() : null;
        if (constant == null) {
            return null;
        }
        scratch.add(constant);
        boolean fits = constant.isStrided()
                && constant.dtype() == DType.FLOAT32
                && constant.shape().size() == rank
                && constant.size() > 0;
        return fits ? constant : null;
    }

    /** The value if it is such a tensor, with one number for each of so many channels. */
    static @Nullable Handle perChannel(Value value, long channels, Handles scratch) {
        Handle vector = of(value, 1, scratch);
        return vector != null && vector.shape().equals(List.of(channels))
                ? scratch.run("aten::contiguous", vector)
                : null;
    }
}
