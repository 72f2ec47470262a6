package dev.tenon.tensorflow.internal.model;

import com.google.protobuf.ByteString;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.flat.Attrs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.CollectionDef;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.MetaGraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.SaveSliceInfoDef;
import org.tensorflow.proto.VariableDef;

/** Gives a meta graph that has variables but no saver, as a TF1 Hub module does, the saver that Python would. */
final class DefaultSaver {
    private static final String PREFIX = "TenonRestore";

    private DefaultSaver() {}

    /** Each variable is restored from the entry with its own name, or from its slice of a partitioned variable's. */
    static MetaGraphDef addTo(MetaGraphDef meta) {
        Map<String, VariableDef> declared = new HashMap<>();
        for (ByteString bytes : meta.getCollectionDefOrDefault("variables", CollectionDef.getDefaultInstance())
                .getBytesList()
                .getValueList()) {
            VariableDef variable = Protos.parse(VariableDef.parser(), bytes.toByteArray(), "VariableDef");
            declared.put(Endpoint.parse(variable.getVariableName()).node(), variable);
        }
        MetaGraphDef.Builder extended = meta.toBuilder();
        GraphDef.Builder graph = extended.getGraphDefBuilder();
        graph.addNodeBuilder()
                .setName(PREFIX + "/path")
                .setOp("Placeholder")
                .putAttr("dtype", Attrs.of(DataType.DT_STRING));
        NodeDef.Builder all = NodeDef.newBuilder().setName(PREFIX).setOp("NoOp");
        for (NodeDef node : meta.getGraphDef().getNodeList()) {
            if (StateUse.isVariable(node) && (declared.isEmpty() || declared.containsKey(node.getName()))) {
                SaveSliceInfoDef slice = declared.getOrDefault(node.getName(), VariableDef.getDefaultInstance())
                        .getSaveSliceInfoDef();
                all.addInput("^" + addRestore(graph, node, slice));
            }
        }
        graph.addNode(all);
        extended.getSaverDefBuilder().setFilenameTensorName(PREFIX + "/path:0").setRestoreOpName(PREFIX);
        return extended.build();
    }

    private static String addRestore(GraphDef.Builder graph, NodeDef variable, SaveSliceInfoDef slice) {
        String name = PREFIX + "/" + variable.getName();
        AttrValue dtype = Snapshot.attr(variable, "dtype");
        boolean isSlice = !slice.getFullName().isEmpty();
        addString(graph, name + "/key", isSlice ? slice.getFullName() : variable.getName());
        addString(graph, name + "/slice", isSlice ? formatSlice(slice) : "");
        graph.addNodeBuilder()
                .setName(name + "/value")
                .setOp("RestoreV2")
                .addAllInput(List.of(PREFIX + "/path", name + "/key", name + "/slice"))
                .putAttr("dtypes", Attrs.types(List.of(dtype.getType())));
        boolean isReference = StateUse.isReferenceVariable(variable);
        graph.addNodeBuilder()
                .setName(name + "/assign")
                .setOp(isReference ? "Assign" : "AssignVariableOp")
                .addAllInput(List.of(variable.getName(), name + "/value"))
                .putAttr(isReference ? "T" : "dtype", dtype);
        return name + "/assign";
    }

    /** The full shape, then an offset and a length for each axis: {@code 10 4 5,5:0,4}. */
    private static String formatSlice(SaveSliceInfoDef slice) {
        return slice.getFullShapeList().stream().map(size -> size + " ").collect(Collectors.joining())
                + IntStream.range(0, Math.min(slice.getVarOffsetCount(), slice.getVarShapeCount()))
                        .mapToObj(axis -> slice.getVarOffset(axis) + "," + slice.getVarShape(axis))
                        .collect(Collectors.joining(":"));
    }

    private static void addString(GraphDef.Builder graph, String name, String value) {
        graph.addNodeBuilder()
                .setName(name)
                .setOp("Const")
                .putAttr("dtype", Attrs.of(DataType.DT_STRING))
                .putAttr("value", Attrs.of(Tensor.of(new String[] {value})));
    }
}
