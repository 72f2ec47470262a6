package dev.tenon.tensorflow.internal.model;

import com.google.protobuf.ByteString;
import dev.tenon.DType;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.TensorProto;

/**
 * Restores only the variables that a model needs. A checkpoint may also hold an optimizer's slots, and Keras 3 exports
 * every weight twice. It applies to a TF2 restore function that does nothing but assign variables.
 */
final class PartialRestore {
    /** The node to run in place of the restore op. */
    static final String TARGET = "TenonPartialRestore";

    /** Below this there is little to gain, and reading everything checks the whole checkpoint. */
    private static final long MIN_SKIPPED_BYTES = 8 << 20;

    private static final Set<String> PASSIVE_OPS = Set.of("Const", "Identity", "NoOp", "RestoreV2");

    private final GraphIndex graph;
    private final Map<String, NodeDef> body = new HashMap<>();

    /** The tensor of the graph that the call gives to each parameter of the function. */
    private final Map<String, String> arguments = new HashMap<>();

    /** One variable, and its entry in the checkpoint whose path is the tensor {@code prefix}. */
    private record Assignment(NodeDef variable, String prefix, ByteString key, ByteString slice, DataType dtype) {}

    private PartialRestore(GraphIndex graph, NodeDef call, FunctionDef function) {
        this.graph = graph;
        function.getNodeDefList().forEach(node -> body.put(node.getName(), node));
        for (int i = 0; i < call.getInputCount(); i++) {
            arguments.put(function.getSignature().getInputArg(i).getName(), call.getInput(i));
        }
    }

    /**
     * Returns the graph with {@link #TARGET} added, or null if {@code restoreOp} should run as it is.
     *
     * @param needed the nodes that any other step or entry may run
     */
    static @Nullable GraphIndex tryAddTo(GraphIndex graph, String restoreOp, List<NodeDef> needed) {
        NodeDef call = graph.node(restoreOp);
        FunctionDef function =
                graph.library().function(Snapshot.attr(call, "f").getFunc().getName());
        if (!call.getOp().equals("StatefulPartitionedCall")
                || function == null
                || function.getSignature().getInputArgCount() != call.getInputCount()
                || graph.names().stream().anyMatch(name -> name.startsWith(TARGET))) {
            return null;
        }
        Set<String> neededKeys = graph.library()
                .expand(needed)
                .filter(StateUse::isVariable)
                .map(StateUse::key)
                .collect(Collectors.toSet());
        PartialRestore restore = new PartialRestore(graph, call, function);
        List<Assignment> kept = new ArrayList<>();
        long skippedBytes = 0;
        for (NodeDef node : function.getNodeDefList()) {
            if (PASSIVE_OPS.contains(node.getOp())) {
                continue;
            }
            Assignment assignment = restore.parseAssignment(node);
            if (assignment == null) {
                return null;
            }
            if (neededKeys.contains(StateUse.key(assignment.variable))) {
                kept.add(assignment);
            } else if (DataTypes.dtype(assignment.dtype.getNumber()) instanceof DType dtype) {
                Shape shape =
                        Shape.of(Snapshot.attr(assignment.variable, "shape").getShape());
                skippedBytes += Math.max(0, shape.size()) * dtype.byteSize();
            }
        }
        boolean isUnambiguous = kept.stream().map(Assignment::prefix).distinct().count() == 1
                && kept.stream()
                                .map(assignment -> StateUse.key(assignment.variable))
                                .distinct()
                                .count()
                        == kept.size();
        return skippedBytes >= MIN_SKIPPED_BYTES && isUnambiguous
                ? new GraphIndex(addNodes(graph.definition(), kept))
                : null;
    }

    /** Null unless the node gives a variable of the graph one result of a RestoreV2 with constant keys. */
    private @Nullable Assignment parseAssignment(NodeDef node) {
        if (!node.getOp().equals("AssignVariableOp") || node.getInputCount() < 2) {
            return null;
        }
        Endpoint value = Endpoint.parse(node.getInput(1));
        if (findProducer(node.getInput(1), "Identity") instanceof NodeDef identity && identity.getInputCount() > 0) {
            value = Endpoint.parse(identity.getInput(0));
        }
        NodeDef read = findProducer(value.node(), "RestoreV2");
        String handle = arguments.get(node.getInput(0));
        if (read == null || read.getInputCount() != 3 || handle == null || value.isControl()) {
            return null;
        }
        NodeDef variable = graph.node(handle);
        String prefix = arguments.get(read.getInput(0));
        List<ByteString> keys = readStrings(read.getInput(1));
        List<ByteString> slices = readStrings(read.getInput(2));
        List<DataType> dtypes = Snapshot.attr(read, "dtypes").getList().getTypeList();
        int index = value.index();
        if (!variable.getOp().equals("VarHandleOp")
                || prefix == null
                || index >= Math.min(dtypes.size(), Math.min(keys.size(), slices.size()))
                || dtypes.get(index) == DataType.UNRECOGNIZED) {
            return null;
        }
        return new Assignment(variable, prefix, keys.get(index), slices.get(index), dtypes.get(index));
    }

    private @Nullable NodeDef findProducer(String reference, String op) {
        NodeDef node = body.get(Endpoint.parse(reference).node());
        return node != null && node.getOp().equals(op) ? node : null;
    }

    private List<ByteString> readStrings(String reference) {
        return findProducer(reference, "Const") instanceof NodeDef constant
                ? Snapshot.attr(constant, "value").getTensor().getStringValList()
                : List.of();
    }

    private static GraphDef addNodes(GraphDef definition, List<Assignment> assignments) {
        GraphDef.Builder graph = definition.toBuilder();
        addStrings(graph, TARGET + "/keys", assignments, Assignment::key);
        addStrings(graph, TARGET + "/slices", assignments, Assignment::slice);
        graph.addNodeBuilder()
                .setName(TARGET + "/values")
                .setOp("RestoreV2")
                .addAllInput(List.of(assignments.getFirst().prefix, TARGET + "/keys", TARGET + "/slices"))
                .putAttr(
                        "dtypes",
                        Attrs.types(assignments.stream().map(Assignment::dtype).toList()));
        NodeDef.Builder target = NodeDef.newBuilder().setName(TARGET).setOp("NoOp");
        for (int i = 0; i < assignments.size(); i++) {
            String name = TARGET + "/assign_" + i;
            graph.addNodeBuilder()
                    .setName(name)
                    .setOp("AssignVariableOp")
                    .addAllInput(List.of(assignments.get(i).variable.getName(), TARGET + "/values:" + i))
                    .putAttr("dtype", Attrs.of(assignments.get(i).dtype));
            target.addInput("^" + name);
        }
        return graph.addNode(target).build();
    }

    private static void addStrings(
            GraphDef.Builder graph, String name, List<Assignment> assignments, Function<Assignment, ByteString> field) {
        TensorProto.Builder strings = TensorProto.newBuilder()
                .setDtype(DataType.DT_STRING)
                .setTensorShape(Shape.of(new long[] {assignments.size()}).toProto())
                .addAllStringVal(assignments.stream().map(field).toList());
        graph.addNodeBuilder()
                .setName(name)
                .setOp("Const")
                .putAttr("dtype", Attrs.of(DataType.DT_STRING))
                .putAttr("value", AttrValue.newBuilder().setTensor(strings).build());
    }
}
