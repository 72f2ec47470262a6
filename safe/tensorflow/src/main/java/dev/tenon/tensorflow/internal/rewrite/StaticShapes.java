package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.List;
import java.util.stream.LongStream;
import org.jetbrains.annotations.Nullable;

/** Drops the arithmetic that works out at run time a shape that is known already, and moves that move nothing. */
final class StaticShapes implements Rewrite {
    private final SymbolicShapes symbols = new SymbolicShapes();

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        if (value.is("Transpose")) {
            int rank = value.input(0).shape().rank();
            return rank >= 0 && value.input(1).hasInts(LongStream.range(0, rank).toArray()) ? value.input(0) : null;
        }
        if (value.is("Cast") && value.dtype() == value.input(0).dtype()) {
            return value.input(0);
        }
        if (value.is("Reshape") && value.shape().isReshapeTarget() && refusesTheSameInputs(value)) {
            return editor.reshape(value.input(0), value.shape());
        }
        return value.is("SelectV2") ? withoutBroadcastMask(value, editor) : null;
    }

    /** Whether the reshape's own shape, as its target, would refuse exactly the inputs that its target does. */
    private boolean refusesTheSameInputs(Value reshape) {
        return reshape.input(1).hasInts(reshape.shape().dims()) || symbols.alwaysSucceeds(reshape);
    }

    /** {@code select(ones_like(x) & mask, x, y)} spells out a broadcast that the select does by itself. */
    private static @Nullable Value withoutBroadcastMask(Value select, Editor editor) {
        Value condition = select.input(0);
        Value ones = condition.is("LogicalAnd") ? condition.operand("Fill") : null;
        Value mask = ones == null ? null : condition.otherThan(ones);
        if (ones == null
                || mask == null
                || !ones.input(1).equals(editor.constant(Tensor.scalar(true)))
                || !ones.input(0).is("Shape")
                || !ones.input(0).input(0).equals(select.input(1))) {
            return null;
        }
        return editor.like(select, List.of(mask, select.input(1), select.input(2)));
    }
}
