package dev.tenon.executor.plan;

import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.View;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the nodes that results depend on. */
final class DeadNodes {
    private DeadNodes() {}

    /** The nodes that {@code results} depend on, in order. */
    static List<Node> findAncestors(List<Node> nodes, List<View> results) {
        Set<Buffer> needed = new HashSet<>();
        results.forEach(result -> needed.add(result.buffer()));
        List<Node> kept = new ArrayList<>();
        for (Node node : nodes.reversed()) {
            if (node.outputs().stream().anyMatch(needed::contains)) {
                kept.add(node);
                node.listReads().forEach(read -> needed.add(read.buffer()));
            }
        }
        return List.copyOf(kept.reversed());
    }
}
