package dev.tenon.tensorflow.internal.guard;

import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.OpDefs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/**
 * Checks a transposed convolution, or the gradient of a convolution or an average, against the op that it reverses.
 * Neither its shape function nor its oneDNN kernel does.
 */
final class ForwardShapes {
    private static final Pattern REVERSE =
            Pattern.compile("(Conv[23]D|DepthwiseConv2dNative)Backprop(?:Input|Filter)(?:V2)?|(AvgPool(?:3D)?)Grad");

    private ForwardShapes() {}

    /** @param sizes by position, the values of the inputs that stand for a shape */
    static void check(OpDef op, Map<String, AttrValue> attributes, List<long[]> shapes, Map<Integer, long[]> sizes) {
        Matcher name = REVERSE.matcher(op.getName());
        if (!name.matches()) {
            return;
        }
        OpDef forward = Objects.requireNonNull(OpDefs.find(Objects.requireNonNullElse(name.group(1), name.group(2))));
        Map<String, AttrValue> shared = new HashMap<>(attributes);
        shared.keySet().removeIf(attribute -> OpDefs.attribute(forward, attribute) == null);
        long[] result = shapes.get(shapes.size() - 1);
        List<long[]> inputs = new ArrayList<>();
        for (int i = 0; i < shapes.size() - 1; i++) {
            inputs.add(sizes.getOrDefault(i, shapes.get(i)));
        }
        long[] image = inputs.get(0);
        if (op.getName().equals("Conv2DBackpropInput") && image.length == 2) {
            // It may be given just the height and the width.
            inputs.set(0, new long[] {result[0], image[0], image[1], inputs.get(1)[2]});
        }
        try (NativeGraph graph = LoneOp.imported(forward, shared, inputs)) {
            long[] expected = graph.shape(LoneOp.NAME);
            if (!Arrays.equals(expected, result)) {
                throw new IllegalArgumentException("the last input must have the shape " + Arrays.toString(expected));
            }
        }
    }
}
