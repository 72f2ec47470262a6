package dev.tenon.tensorflow.internal.model;

import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** Adds to a saved graph the nodes with which a session creates and fills state of its own. */
final class SessionGraph {
    /** A variant that holds the handles of all changeable resources. Feeding it makes a call use others. */
    static final String STATE = "TenonState";

    /** Gives a new value for {@link #STATE} in each run. Its resources are empty, and are freed with it. */
    static final String NEW_STATE = "TenonState/new";

    private static final Map<String, String> ANONYMOUS_OPS = Map.of(
            "VarHandleOp", "VarHandleOp",
            "MutableHashTableV2", "AnonymousMutableHashTable",
            "MutableHashTableOfTensorsV2", "AnonymousMutableHashTableOfTensors");

    private SessionGraph() {}

    static boolean canRedirect(NodeDef resource) {
        return ANONYMOUS_OPS.containsKey(resource.getOp());
    }

    /** The placeholders for the {@link Snapshot#parts} of a resource. */
    static List<String> getValueNames(NodeDef resource) {
        return IntStream.range(0, Snapshot.parts(resource))
                .mapToObj(i -> resource.getName() + "/TenonValue" + i)
                .toList();
    }

    /** The node that replaces a resource's contents with the values that are fed. */
    static String getAssignName(NodeDef resource) {
        return resource.getName() + "/TenonAssign";
    }

    static GraphDef addAssignments(GraphDef graph, Collection<NodeDef> resources) {
        GraphDef.Builder extended = graph.toBuilder();
        for (NodeDef resource : resources) {
            List<String> values = getValueNames(resource);
            List<AttrValue> types = (StateUse.isVariable(resource)
                            ? Stream.of("dtype")
                            : Stream.of("key_dtype", "value_dtype"))
                    .map(name -> Snapshot.attr(resource, name))
                    .toList();
            for (int i = 0; i < values.size(); i++) {
                extended.addNodeBuilder()
                        .setName(values.get(i))
                        .setOp("Placeholder")
                        .putAttr("dtype", types.get(i));
            }
            NodeDef.Builder assign = extended.addNodeBuilder()
                    .setName(getAssignName(resource))
                    .addInput(resource.getName())
                    .addAllInput(values);
            if (StateUse.isReferenceVariable(resource)) {
                assign.setOp("Assign").putAttr("T", types.get(0)).putAttr("validate_shape", Attrs.of(false));
            } else if (StateUse.isVariable(resource)) {
                assign.setOp("AssignVariableOp").putAttr("dtype", types.get(0));
            } else {
                assign.setOp("LookupTableImportV2").putAttr("Tin", types.get(0)).putAttr("Tout", types.get(1));
            }
        }
        return extended.build();
    }

    /** Makes every use of the resources go through {@link #STATE}, because a session refuses to be fed a handle. */
    static GraphDef redirect(GraphDef graph, List<NodeDef> resources) {
        Map<String, NodeDef> byKey = new LinkedHashMap<>();
        resources.forEach(resource -> byKey.putIfAbsent(StateUse.key(resource), resource));
        List<String> keys = List.copyOf(byKey.keySet());
        Set<String> names = resources.stream().map(NodeDef::getName).collect(Collectors.toSet());
        GraphDef.Builder redirected = graph.toBuilder();
        for (int i = 0; i < graph.getNodeCount(); i++) {
            NodeDef node = graph.getNode(i);
            if (names.contains(node.getName())) {
                redirected.setNode(
                        i,
                        NodeDef.newBuilder()
                                .setName(node.getName())
                                .setOp("Identity")
                                .addInput(STATE + "/handles:" + keys.indexOf(StateUse.key(node)))
                                .putAttr("T", Attrs.of(DataType.DT_RESOURCE)));
            }
        }
        AttrValue types = Attrs.types(Collections.nCopies(keys.size(), DataType.DT_RESOURCE));
        NodeDef.Builder own =
                NodeDef.newBuilder().setName(STATE).setOp("OptionalFromValue").putAttr("Toutput_types", types);
        NodeDef.Builder created = own.clone().setName(NEW_STATE);
        AttrValue.Builder shapes = AttrValue.newBuilder();
        for (NodeDef resource : byKey.values()) {
            own.addInput(resource.getName() + "/TenonOwn");
            redirected.addNode(resource.toBuilder().setName(resource.getName() + "/TenonOwn"));
            created.addInput(resource.getName() + "/TenonNew");
            redirected.addNode(createAnonymous(resource).setName(resource.getName() + "/TenonNew"));
            shapes.getListBuilder().addShape(Shape.of().toProto());
        }
        redirected
                .addNode(own)
                .addNode(created)
                .addNodeBuilder()
                .setName(STATE + "/handles")
                .setOp("OptionalGetValue")
                .addInput(STATE)
                .putAttr("output_types", types)
                .putAttr("output_shapes", shapes.build());
        return redirected.build();
    }

    private static NodeDef.Builder createAnonymous(NodeDef resource) {
        NodeDef.Builder anonymous =
                NodeDef.newBuilder().setOp(Objects.requireNonNull(ANONYMOUS_OPS.get(resource.getOp())));
        Stream.of("dtype", "shape", "key_dtype", "value_dtype", "value_shape")
                .filter(resource::containsAttr)
                .forEach(name -> anonymous.putAttr(name, resource.getAttrOrThrow(name)));
        return StateUse.isVariable(resource)
                ? anonymous.putAttr("shared_name", Attrs.of(OpDefs.ANONYMOUS_RESOURCE))
                : anonymous;
    }
}
