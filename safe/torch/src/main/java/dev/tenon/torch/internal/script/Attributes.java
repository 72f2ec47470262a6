package dev.tenon.torch.internal.script;

import dev.tenon.raw.torch.Jit;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The attributes that a module's graphs read, with their values now. Good until the graphs are next edited. */
final class Attributes implements AutoCloseable {
    /**
     * One {@code prim::GetAttr} on the module or on something inside it.
     *
     * @param fixed whether every call reads this same value, because no method assigns to it or to its owners
     */
    record Read(Node node, Handle owner, Handle value, boolean fixed) {}

    private final Handles handles = new Handles();
    private final List<Read> reads = new ArrayList<>();

    Attributes(Handle module, List<Graph> graphs) {
        List<List<Node>> accesses = graphs.stream()
                .map(graph -> graph.nodes("prim::GetAttr", "prim::SetAttr"))
                .toList();
        Set<String> assigned = new HashSet<>();
        accesses.forEach(nodes -> nodes.stream()
                .filter(node ->
                        node.is("prim::SetAttr") && !node.input(0).node().is("prim::CreateObject"))
                .forEach(node -> assigned.add(node.attribute())));
        for (int i = 0; i < graphs.size(); i++) {
            follow(module, graphs.get(i).block().inputs().get(0), accesses.get(i), assigned);
        }
    }

    private void follow(Handle module, Value self, List<Node> nodes, Set<String> assigned) {
        Map<Value, Read> objects = new HashMap<>();
        for (Node node : nodes) {
            Read parent = objects.get(node.input(0));
            if (node.is("prim::GetAttr") && (parent != null || node.input(0).equals(self))) {
                Handle owner = parent == null ? module : parent.value();
                Handle value = handles.add(Handle.adopt(Jit.attributeOf(owner.address(), node.raw())));
                boolean fixed = (parent == null || parent.fixed()) && !assigned.contains(node.attribute());
                reads.add(new Read(node, owner, value, fixed));
                if (value.isObject()) {
                    objects.put(node.output(), reads.get(reads.size() - 1));
                }
            }
        }
    }

    List<Read> reads() {
        return reads;
    }

    @Override
    public void close() {
        handles.close();
    }
}
