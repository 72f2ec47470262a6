package dev.tenon.tensorflow.internal.check;

import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.flat.Attrs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.NodeDef;

/** The nodes of a graph or a function, while checks are added to them. Tensors are named as its nodes name inputs. */
final class Body {
    /** In the name of each node that a check adds. */
    static final String MARK = "/TenonCheck";

    private static final Set<String> PASSING = Set.of("Identity", "StopGradient", "Cast");
    /** A damaged graph may have a cycle. */
    private static final int MAX_HOPS = 8;

    private final Map<String, NodeDef> nodes = new LinkedHashMap<>();
    private final boolean isFunction;

    Body(List<NodeDef> saved, boolean isFunction) {
        saved.forEach(this::put);
        this.isFunction = isFunction;
    }

    /** Later edits don't change the list. */
    List<NodeDef> nodes() {
        return List.copyOf(nodes.values());
    }

    /** What made a tensor's values, behind the few ops that passed them on. A function's argument has no op. */
    NodeDef source(String tensor) {
        NodeDef node = producer(tensor);
        for (int hops = 0; hops < MAX_HOPS && PASSING.contains(node.getOp()) && node.getInputCount() > 0; hops++) {
            node = producer(node.getInput(0));
        }
        return node;
    }

    private NodeDef producer(String tensor) {
        return nodes.getOrDefault(Endpoint.parse(tensor).node(), NodeDef.getDefaultInstance());
    }

    /** Adds a node, or replaces the one of its name. */
    void put(NodeDef node) {
        nodes.put(node.getName(), node);
    }

    /** Adds a check, and gives the tensor once that has passed. A control edge would keep its reader from being fused. */
    String after(NodeDef.Builder check, String tensor, DataType type) {
        put(check.build());
        return add(reader(check.getName() + "/passed", "Identity", tensor, type).addInput("^" + check.getName()));
    }

    private static NodeDef.Builder reader(String name, String op, String input, DataType type) {
        return NodeDef.newBuilder().setName(name).setOp(op).addInput(input).putAttr("T", Attrs.of(type));
    }

    private String add(NodeDef.Builder node) {
        put(node.build());
        return isFunction ? node.getName() + ":output:0" : node.getName();
    }
}
