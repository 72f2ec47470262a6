package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;

/** Has a convolution pad its own input with zeros, which saves a copy of the image. */
final class PaddingFusion implements Rewrite {
    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        Layer layer = Layer.of(value);
        if (layer == null
                || layer.kind() != Layer.Kind.CONVOLUTION
                || !value.text("padding").equals("VALID")) {
            return null;
        }
        long[] pads = layer.input().is("Pad") ? layer.input().input(1).ints() : null;
        if (pads == null || pads.length != 8 || (pads[0] | pads[1] | pads[6] | pads[7]) != 0) {
            return null;
        }
        if (layer.input().input(0).shape().rank() != 4
                || layer.input().input(0).shape().range(1, 4).size() <= 0) {
            // Padding can make an empty image into one that is not, which optimised kernels don't expect.
            return null;
        }
        for (int i = 2; i < 6; i++) {
            // Wider padding gives windows with no image in them, which optimised kernels don't expect.
            if (pads[i] < 0 || pads[i] >= layer.weights().shape().dim(i / 2 - 1)) {
                return null;
            }
        }
        Map<String, AttrValue> geometry = new HashMap<>(layer.geometry());
        geometry.put("padding", Attrs.of("EXPLICIT"));
        geometry.put("explicit_paddings", Attrs.ints(Arrays.stream(pads).boxed().toList()));
        return layer.withInput(layer.input().input(0), geometry).build(editor);
    }
}
