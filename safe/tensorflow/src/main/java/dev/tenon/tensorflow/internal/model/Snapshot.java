package dev.tenon.tensorflow.internal.model;

import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.NativeSession;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.Value;
import dev.tenon.tensorflow.internal.flat.Weights;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** Reads variables and tables out of a restored session. A variable is shared until one side writes it. */
final class Snapshot {
    private static final String READER = "/TenonSnapshot";

    private final Set<NodeDef> resources;
    private final Set<String> written;

    /** {@code written} has the keys of the resources that may change afterwards. */
    Snapshot(List<NodeDef> resources, Set<String> written) {
        this.written = written;
        this.resources = new LinkedHashSet<>(resources);
    }

    /** The graph with a node that reads each resource. */
    GraphDef withReaders(GraphDef graph) {
        GraphDef.Builder extended = graph.toBuilder();
        for (NodeDef resource : resources) {
            NodeDef.Builder reader = extended.addNodeBuilder()
                    .setName(resource.getName() + READER)
                    .addInput(resource.getName());
            if (resource.getOp().equals("VarHandleOp")) {
                reader.setOp("ReadVariableOp").putAttr("dtype", attr(resource, "dtype"));
            } else if (StateUse.isVariable(resource)) {
                // A TF1 variable is written in place, whoever else holds its value.
                reader.setOp(written.contains(StateUse.key(resource)) ? "DeepCopy" : "Identity")
                        .putAttr("T", attr(resource, "dtype"));
            } else {
                reader.setOp("LookupTableExportV2")
                        .putAttr("Tkeys", attr(resource, "key_dtype"))
                        .putAttr("Tvalues", attr(resource, "value_dtype"));
            }
        }
        return extended.build();
    }

    /** The {@link #parts} of each resource, in order, for the caller to delete. The graph must have their readers. */
    static List<TF_Tensor> read(NativeSession session, Collection<NodeDef> resources) {
        List<String> fetches = new ArrayList<>();
        for (NodeDef resource : resources) {
            for (int i = 0; i < parts(resource); i++) {
                fetches.add(resource.getName() + READER + ":" + i);
            }
        }
        return fetches.isEmpty()
                ? List.of()
                : session.call(List.of(), Map.of(), fetches, List.of()).runNative();
    }

    /** What stands for each resource in a flat graph. The graph must have their readers. */
    static Map<Endpoint, Value> freeze(
            NativeSession session, Collection<NodeDef> resources, NodeFactory factory, Weights weights) {
        Iterator<Leaf.Constant> read = weights.adopt(read(session, resources)).iterator();
        Map<Endpoint, Value> values = new HashMap<>();
        for (NodeDef resource : resources) {
            List<Value> contents = new ArrayList<>();
            for (int i = 0; i < parts(resource); i++) {
                contents.add(factory.constant(resource.getName(), read.next()));
            }
            values.put(Endpoint.parse(resource.getName()), standIn(resource, contents, factory));
        }
        return values;
    }

    private static Value standIn(NodeDef resource, List<Value> contents, NodeFactory factory) {
        if (StateUse.isReferenceVariable(resource)) {
            return contents.get(0);
        }
        Map<String, AttrValue> attrs = new HashMap<>(resource.getAttrMap());
        attrs.keySet().removeIf(name -> name.startsWith("_"));
        return factory.leaf(
                resource.getName(), resource.getOp(), attrs, new Leaf.Resource(StateUse.key(resource), contents));
    }

    /** A value, or keys and values. */
    static int parts(NodeDef resource) {
        return StateUse.isVariable(resource) ? 1 : 2;
    }

    static AttrValue attr(NodeDef node, String name) {
        return node.getAttrOrDefault(name, AttrValue.getDefaultInstance());
    }
}
