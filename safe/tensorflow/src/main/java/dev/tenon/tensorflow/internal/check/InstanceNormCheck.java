package dev.tenon.tensorflow.internal.check;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.KernelFailures;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.NodeDef;

/** An op that refuses an empty tensor. TensorFlow fuses an instance norm's ops into a kernel that crashes on one. */
final class InstanceNormCheck {

    /** The axes of an image or a volume, with its channels last or first. */
    private static final Set<List<Long>> SPATIAL =
            Set.of(List.of(1L, 2L), List.of(2L, 3L), List.of(1L, 2L, 3L), List.of(2L, 3L, 4L));

    private InstanceNormCheck() {}

    static boolean concerns(String op) {
        return op.equals("SquaredDifference");
    }

    /** Every reader of the image gets the checked one, since the fusion needs them all to read the same. */
    static void addTo(Body body) {
        List<NodeDef> saved = body.nodes();
        Map<String, String> passed = new HashMap<>();
        for (NodeDef node : saved) {
            if (concerns(node.getOp()) && node.getInputCount() >= 2 && isSpatialMean(node.getInput(1), body)) {
                passed.computeIfAbsent(node.getInput(0), image -> checked(image, node, body));
            }
        }
        for (NodeDef node : saved) {
            if (node.getInputList().stream().anyMatch(passed::containsKey)) {
                List<String> inputs = node.getInputList().stream()
                        .map(input -> passed.getOrDefault(input, input))
                        .toList();
                body.put(node.toBuilder().clearInput().addAllInput(inputs).build());
            }
        }
    }

    private static boolean isSpatialMean(String tensor, Body body) {
        NodeDef mean = body.source(tensor);
        if (!mean.getOp().equals("Mean") || mean.getInputCount() < 2) {
            return false;
        }
        NodeDef constant = body.source(mean.getInput(1));
        if (!constant.getOp().equals("Const")) {
            return false;
        }
        Tensor axes = TensorProtos.toTensor(attribute(constant, "value").getTensor());
        return axes.dtype().isInteger()
                && SPATIAL.contains(Arrays.stream(axes.toLongArray()).boxed().toList());
    }

    private static String checked(String image, NodeDef reader, Body body) {
        String name = reader.getName() + Body.MARK;
        DataType type = attribute(reader, "T").getType();
        NodeDef subject = NodeDef.newBuilder().setOp(reader.getOp()).build();
        return body.after(KernelCheck.createNode(name, subject, List.of(image), List.of(type), 1), image, type);
    }

    private static AttrValue attribute(NodeDef node, String name) {
        return node.getAttrOrDefault(name, AttrValue.getDefaultInstance());
    }

    static void check(long[] shape) {
        if (Arrays.stream(shape).anyMatch(size -> size == 0)) {
            throw new KernelFailures.Refusal("an instance norm can't take the empty shape " + Arrays.toString(shape));
        }
    }
}
