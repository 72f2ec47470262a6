package dev.tenon.torch.internal.lowering;

import dev.tenon.torch.internal.boxed.Schema;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * A copy of one node that does not depend on libtorch's graph. Values are the indices of slots. Immutable, and compared
 * by identity.
 */
final class Instruction {
    final String kind;
    /** Null for a node that only moves references. */
    final @Nullable Schema schema;

    final int[] inputs;
    final int[] outputs;
    final List<Body> branches;
    /** Whether its inputs are the same in every call. */
    final boolean isInvariant;

    /** Instructions in order, and the slots of their results. */
    record Body(List<Instruction> instructions, List<Integer> outputs) {}

    Instruction(
            String kind,
            @Nullable Schema schema,
            int[] inputs,
            int[] outputs,
            List<Body> branches,
            boolean isInvariant) {
        this.kind = kind;
        this.schema = schema;
        this.inputs = inputs;
        this.outputs = outputs;
        this.branches = branches;
        this.isInvariant = isInvariant;
    }
}
