package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Node;
import org.jetbrains.annotations.Nullable;

/** An {@code aten::linear} with constant float32 weights. The handles belong to the {@link Handles} that it was read with. */
record Linear(Handle weight, @Nullable Handle bias) {
    static @Nullable Linear of(Node node, Handles scratch) {
        Handle weight =
                node.is("aten::linear") && node.inputs().size() == 3 ? Weights.of(node.input(1), 2, scratch) : null;
        if (weight == null) {
            return null;
        }
        Handle bias = Weights.perChannel(node.input(2), weight.shape().getFirst(), scratch);
        return bias != null || node.input(2).isNone() ? new Linear(weight, bias) : null;
    }

    static boolean hasConstantWeights(Node node) {
        try (Handles scratch = new Handles()) {
            return of(node, scratch) != null;
        }
    }
}
