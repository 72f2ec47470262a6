package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Value;
import org.jetbrains.annotations.Nullable;

/**
 * Has a convolution add its result to a skip connection in place. The fused kernel can't broadcast, so both sides must
 * be proved to have the same shape, the batch size included.
 */
final class ResidualFusion implements Rewrite {
    private final SymbolicShapes symbols = new SymbolicShapes();

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        if (!value.isSum()) {
            return null;
        }
        for (int side = 1; side >= 0; side--) {
            Layer layer = editor.uses(value.input(side)) == 1 ? Layer.of(value.input(side)) : null;
            if (layer != null
                    && layer.kind() == Layer.Kind.CONVOLUTION
                    && layer.isAffine()
                    && symbols.haveSameShape(value.input(0), value.input(1))) {
                return layer.withEnding(value.input(1 - side), "").build(editor);
            }
        }
        return null;
    }
}
