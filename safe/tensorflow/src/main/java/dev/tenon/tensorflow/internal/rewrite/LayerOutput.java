package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * A layer's result as the next op sees it: directly, or through the reshape that gives a dense layer its leading axes
 * back. Fusing that op rebuilds the layer and keeps the reshape.
 */
record LayerOutput(Layer layer, Value product, Value seen) {
    /** Null unless {@code value} is a layer's result and has just {@code uses} consumers, all about to be fused. */
    static @Nullable LayerOutput of(Value value, int uses, Editor editor) {
        boolean reshaped = value.is("Reshape");
        Value product = reshaped ? value.input(0) : value;
        Layer layer = Layer.of(product);
        return layer == null || editor.uses(value) > uses || (reshaped && editor.uses(product) > 1)
                ? null
                : new LayerOutput(layer, product, value);
    }

    Value replace(Layer changed, Editor editor) {
        Value result = changed.build(editor).shaped(product.shape());
        return seen.equals(product)
                ? result
                : editor.like(seen, List.of(result, seen.input(1))).shaped(seen.shape());
    }

    /** A constant that is broadcast against this result, as one value for each channel; null if it is no such thing. */
    @Nullable
    Value perChannel(Value constant, Editor editor) {
        Shape shape = seen.shape();
        int from = shape.rank() - 1;
        while (from > 0 && shape.range(from, shape.rank()).size() < layer.channels()) {
            from--;
        }
        Shape given = constant.shape();
        if (from < 0 || !constant.isConstant() || given.size() < 1 || given.rank() > shape.rank()) {
            return null;
        }
        Shape channels = shape.range(from, shape.rank());
        for (int axis = -given.rank(); axis < 0; axis++) {
            if (given.dim(axis) != 1 && given.dim(axis) != channels.dim(axis)) {
                return null;
            }
        }
        if (channels.size() != layer.channels()) {
            return null;
        }
        Shape trimmed = given.range(Math.max(0, given.rank() - channels.rank()), given.rank());
        Value full = given.size() == channels.size()
                ? constant
                : editor.op("BroadcastTo", editor.reshape(constant, trimmed), editor.ints(channels.dims()));
        return editor.reshape(full, Shape.of(layer.channels()));
    }
}
