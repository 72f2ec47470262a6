package dev.tenon.torch.internal.script;

import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.state.StateFlow;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the assignments to attributes that can't affect a result, such as a flag that limits a warning to the first
 * call, or a counter that nothing else reads. Without them, such a model has no state.
 */
final class DeadAssignments {
    private DeadAssignments() {}

    /** The names of the attributes that are read only to warn or to assign to one another. */
    static Set<String> find(List<Graph> graphs) {
        List<Node> nodes =
                graphs.stream().flatMap(graph -> graph.nodes().stream()).toList();
        Set<String> dead = new HashSet<>();
        if (nodes.stream().noneMatch(DeadAssignments::mayReadUnseen)) {
            nodes.stream().filter(DeadAssignments::isAssignment).forEach(node -> dead.add(node.attribute()));
        }
        boolean shrunk = true;
        while (shrunk && !dead.isEmpty()) {
            shrunk = dead.removeAll(findReadsWithout(graphs, dead));
        }
        return dead;
    }

    /** Also removes the warnings, which Tenon never shows. */
    static void remove(Graph graph, Set<String> attributes) {
        if (attributes.isEmpty()) {
            return;
        }
        for (Node node : graph.nodes("prim::SetAttr", "aten::warn")) {
            if (node.is("aten::warn") || (isAssignment(node) && attributes.contains(node.attribute()))) {
                node.destroy();
            }
        }
        graph.removeDeadCode();
    }

    private static Set<String> findReadsWithout(List<Graph> graphs, Set<String> attributes) {
        Set<String> names = new HashSet<>();
        for (Graph graph : graphs) {
            try (Graph copy = graph.copy()) {
                remove(copy, attributes);
                names.addAll(copy.nodes("prim::GetAttr").stream()
                        .map(Node::attribute)
                        .collect(Collectors.toSet()));
            }
        }
        return names;
    }

    private static boolean isAssignment(Node node) {
        return node.is("prim::SetAttr") && !isLocalObject(node.input(0));
    }

    private static boolean mayReadUnseen(Node node) {
        // An object that is created in the call, such as torch.no_grad(), reaches a module only if it is given one.
        return (StateFlow.runsUnseenCode(node) || (node.is("prim::SetAttr") && isLocalObject(node.input(0))))
                && node.inputs().stream()
                        .anyMatch(input -> input.kind() == TorchType.Kind.OBJECT && !isLocalObject(input));
    }

    private static boolean isLocalObject(Value value) {
        return value.node().is("prim::CreateObject");
    }
}
