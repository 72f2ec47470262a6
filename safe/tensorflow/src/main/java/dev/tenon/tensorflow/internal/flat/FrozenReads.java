package dev.tenon.tensorflow.internal.flat;

import dev.tenon.Tensor;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.NodeDef;

/** Replaces a read of a variable whose value is known. One that a loop, branch or XLA reads stays a variable. */
final class FrozenReads {
    private FrozenReads() {}

    static @Nullable Value of(NodeDef def, List<Value> inputs, NodeFactory nodes) {
        if (inputs.isEmpty()
                || !inputs.get(0).is("VarHandleOp")
                || !(inputs.get(0).node().leaf() instanceof Leaf.Resource variable)) {
            return null;
        }
        if (inputs.size() != (def.getOp().equals("ReadVariableOp") ? 1 : 2)) {
            return null;
        }
        Value value = variable.contents().get(0);
        Editor editor = new Editor(nodes, def.getName());
        return switch (def.getOp()) {
            case "ReadVariableOp" -> value;
            case "ResourceGatherNd" -> editor.op("GatherNd", value, inputs.get(1));
            case "ResourceGather" -> {
                AttrValue batchDims = def.getAttrOrDefault("batch_dims", Attrs.of(0));
                Value axis = editor.constant(Tensor.scalar((int) batchDims.getI()));
                yield batchDims.getI() != 0
                        ? null
                        : editor.op("GatherV2", Map.of("batch_dims", batchDims), List.of(value, inputs.get(1), axis));
            }
            default -> null;
        };
    }
}
