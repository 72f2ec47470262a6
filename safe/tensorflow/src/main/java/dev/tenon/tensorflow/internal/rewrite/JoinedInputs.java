package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;

/**
 * Where a model's first step is to set inputs side by side, has the call do that in Java. Feeding a tensor costs far
 * more than copying its few values.
 */
final class JoinedInputs implements Rewrite {
    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        return Columns.mergeRuns(value, 2, JoinedInputs::kind, run -> join(run, editor), editor);
    }

    private static @Nullable Long kind(Value part) {
        boolean joinable = part.node().leaf() instanceof Leaf.Input input
                && !input.joined()
                && part.dtype() != DataType.DT_STRING
                && part.dtype() != DataType.DT_COMPLEX64
                && part.dtype() != DataType.DT_COMPLEX128
                && width(part) > 0;
        return joinable ? part.shape().dim(0) : null;
    }

    private static long width(Value part) {
        return part.shape().rank() == 1 ? 1 : part.shape().dim(1);
    }

    private static Value join(List<Value> parts, Editor editor) {
        List<Integer> positions = parts.stream()
                .map(part -> ((Leaf.Input) Objects.requireNonNull(part.node().leaf()))
                        .positions()
                        .get(0))
                .toList();
        Shape shape = Shape.of(
                parts.get(0).shape().dim(0),
                parts.stream().mapToLong(JoinedInputs::width).sum());
        return editor.input(parts.get(0).dtype(), shape, new Leaf.Input(positions, true));
    }
}
