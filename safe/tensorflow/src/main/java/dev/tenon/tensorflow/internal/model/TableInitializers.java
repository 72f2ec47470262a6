package dev.tenon.tensorflow.internal.model;

import dev.tenon.Tensor;
import dev.tenon.support.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.tensorflow.proto.NodeDef;

/** Finds the nodes that fill a graph's immutable tables, for files that don't say that those must run. */
final class TableInitializers {
    private static final Pattern INITIALIZER = Pattern.compile("InitializeTable.*|LookupTableImport(V2)?");
    private static final Set<String> TABLES = Set.of("HashTable", "HashTableV2");

    private TableInitializers() {}

    /**
     * A step for each table among {@code needed} that none of those nodes fills.
     *
     * @param assets the feeds that give the paths of the model's assets
     */
    static List<SavedGraph.Step> find(GraphIndex graph, List<NodeDef> needed, Map<String, Tensor> assets) {
        Set<String> unfilled = needed.stream()
                .filter(node -> TABLES.contains(node.getOp()))
                .map(StateUse::key)
                .collect(Collectors.toSet());
        needed.stream()
                .filter(TableInitializers::isInitializer)
                .forEach(node -> unfilled.remove(getTableKey(graph, node)));
        List<SavedGraph.Step> steps = new ArrayList<>();
        for (NodeDef node : graph.definition().getNodeList()) {
            if (isInitializer(node) && unfilled.remove(getTableKey(graph, node))) {
                steps.add(new SavedGraph.Step(
                        "the table initializer " + Names.quote(node.getName()) + " failed", assets, node.getName()));
            }
        }
        return steps;
    }

    private static boolean isInitializer(NodeDef node) {
        return node.getInputCount() > 0 && INITIALIZER.matcher(node.getOp()).matches();
    }

    private static String getTableKey(GraphIndex graph, NodeDef initializer) {
        return StateUse.key(graph.node(initializer.getInput(0)));
    }
}
