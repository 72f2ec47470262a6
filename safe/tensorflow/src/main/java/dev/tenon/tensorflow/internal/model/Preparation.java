package dev.tenon.tensorflow.internal.model;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.TensorSpec;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.check.GraphChecks;
import dev.tenon.tensorflow.internal.flat.Library;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** Makes a saved graph ready for this process: only what its entries need, on the CPU, with its checks put in. */
final class Preparation {
    private Preparation() {}

    static GraphIndex prepare(GraphIndex graph, List<String> roots, List<Entry.Port> inputs) {
        List<NodeDef> nodes = new ArrayList<>();
        for (NodeDef node : graph.needed(roots, List.of())) {
            nodes.add(
                    node.getDevice().isEmpty() && !node.containsAttr("_class")
                            ? node
                            : node.toBuilder()
                                    .clearDevice()
                                    .removeAttr("_class")
                                    .build());
        }
        requireKnownOps(nodes, graph.library());
        GraphDef pruned = graph.library().graphOf(nodes);
        if (graph.library().expand(nodes).anyMatch(node -> node.getOp().equals("SymbolicGradient"))) {
            // That op finds its functions through the library's table of gradients.
            pruned = pruned.toBuilder()
                    .setLibrary(graph.definition().getLibrary())
                    .build();
        }
        List<Map.Entry<String, TensorSpec>> fed = inputs.stream()
                .map(input -> Map.entry(input.tensor(), input.spec()))
                .toList();
        return new GraphIndex(GraphChecks.addTo(StopCheck.addTo(pruned), fed));
    }

    /** Whether a node belongs to a check, and not to the saved graph. */
    static boolean isAdded(NodeDef node) {
        return node.getName().contains(StopCheck.MARK) || GraphChecks.added(node);
    }

    private static void requireKnownOps(List<NodeDef> nodes, Library library) {
        Set<String> unknown = library.expand(nodes)
                .map(NodeDef::getOp)
                .distinct()
                .filter(op -> library.find(op) == null)
                .collect(Collectors.toCollection(TreeSet::new));
        if (!unknown.isEmpty()) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "the model uses ops that TensorFlow 2.18 lacks: " + Names.list(unknown)
                            + "; load the library that has them with LoadOptions.withOpLibraries");
        }
    }
}
