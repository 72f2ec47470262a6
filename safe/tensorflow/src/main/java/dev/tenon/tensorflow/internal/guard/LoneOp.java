package dev.tenon.tensorflow.internal.guard;

import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.OpArguments;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/** A graph of one op over placeholders. Importing it runs the op's shape function, which throws on what doesn't fit. */
final class LoneOp {
    static final String NAME = "op";

    /** In a graph older than this, a scalar placeholder is one of unknown rank. */
    private static final int GRAPH_VERSION = 22;

    private LoneOp() {}

    static NativeGraph imported(OpDef op, Map<String, AttrValue> attributes, List<long[]> shapes) {
        int[] types = OpArguments.types(op.getInputArgList(), name -> OpDefs.valueOrDefault(op, attributes, name));
        GraphDef.Builder graph = GraphDef.newBuilder();
        graph.getVersionsBuilder().setProducer(GRAPH_VERSION);
        NodeDef.Builder node =
                NodeDef.newBuilder().setName(NAME).setOp(op.getName()).putAllAttr(attributes);
        for (int i = 0; i < types.length; i++) {
            graph.addNodeBuilder()
                    .setName("input" + i)
                    .setOp("Placeholder")
                    .putAttr(
                            "dtype",
                            AttrValue.newBuilder().setTypeValue(types[i]).build())
                    .putAttr(
                            "shape",
                            AttrValue.newBuilder()
                                    .setShape(TensorProtos.shape(shapes.get(i)))
                                    .build());
            node.addInput("input" + i);
        }
        return NativeGraph.of(graph.addNode(node).build());
    }
}
