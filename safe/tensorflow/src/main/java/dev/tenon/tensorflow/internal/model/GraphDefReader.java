package dev.tenon.tensorflow.internal.model;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;

/** Gives a bare graph its one entry: its placeholders in, and the chosen or the unconsumed tensors out. */
final class GraphDefReader {
    private static final String FUNCTION = "serving_default";

    private GraphDefReader() {}

    static SavedGraph read(GraphDef definition, List<String> wanted) {
        GraphIndex graph = new GraphIndex(definition);
        List<String> outputs = wanted.isEmpty() ? unconsumed(graph) : checked(graph, wanted);
        // Unneeded placeholders are no inputs: a graph's training half would otherwise ask for labels.
        List<NodeDef> neededNodes = graph.needed(outputs, List.of());
        Set<String> needed = neededNodes.stream().map(NodeDef::getName).collect(Collectors.toSet());
        List<Entry.Port> inputs = definition.getNodeList().stream()
                .filter(node -> isPlaceholder(node) && needed.contains(node.getName()))
                .map(node -> Ports.input(graph, node.getName(), node.getName(), Shape.UNKNOWN, null))
                .toList();
        String reason = MissingKernels.explain(
                graph.needed(outputs, inputs.stream().map(Entry.Port::tensor).toList()), graph.library());
        if (reason != null) {
            throw new TenonException(ErrorCode.UNSUPPORTED_OPERATION, reason);
        }
        List<SavedGraph.Step> setUp = TableInitializers.find(graph, neededNodes, Map.of());
        List<String> roots = Stream.concat(outputs.stream(), setUp.stream().map(SavedGraph.Step::target))
                .toList();
        GraphIndex prepared = new GraphIndex(
                withoutRecordedShapes(Preparation.prepare(graph, roots, inputs).definition()));
        try (NativeGraph imported = SavedSession.imported(prepared.definition())) {
            List<Entry.Port> results = outputs.stream()
                    .map(name -> Ports.output(
                            prepared,
                            name,
                            name,
                            Shape.orUnknown(imported.shape(name)).merge(withOpenBatch(graph.declaredShape(name)))))
                    .toList();
            return new SavedGraph(prepared, List.of(new Entry(FUNCTION, inputs, results, List.of())), Map.of(), setUp);
        }
    }

    /** A graph that was imported into another keeps the shapes of its former inputs, which no longer hold. */
    private static GraphDef withoutRecordedShapes(GraphDef graph) {
        GraphDef.Builder stripped = graph.toBuilder().clearNode();
        for (NodeDef node : graph.getNodeList()) {
            boolean isStale = node.containsAttr("_output_shapes") && !isPlaceholder(node);
            stripped.addNode(
                    isStale ? node.toBuilder().removeAttr("_output_shapes").build() : node);
        }
        return stripped.build();
    }

    private static Shape withOpenBatch(Shape recorded) {
        return recorded.rank() < 1
                ? recorded
                : Shape.of(-1).append(recorded.range(1, recorded.rank()).dims());
    }

    private static boolean isPlaceholder(NodeDef node) {
        return node.getOp().startsWith("Placeholder");
    }

    private static List<String> checked(GraphIndex graph, List<String> wanted) {
        for (String tensor : wanted) {
            Endpoint end = Endpoint.parse(tensor);
            if (!graph.names().contains(end.node())) {
                throw new IllegalArgumentException(Names.unknown("node", end.node(), graph.names()));
            }
            NodeDef node = graph.node(tensor);
            int outputs = graph.outputTypes(node).size();
            if (graph.library().find(node.getOp()) != null && (end.isControl() || end.index() >= outputs)) {
                throw new IllegalArgumentException(
                        "no tensor " + Names.quote(tensor) + ": its node has " + outputs + " outputs");
            }
        }
        return wanted.stream().distinct().toList();
    }

    private static List<String> unconsumed(GraphIndex graph) {
        List<NodeDef> nodes = graph.definition().getNodeList();
        Set<String> consumed = nodes.stream()
                .flatMap(node -> node.getInputList().stream())
                .map(input -> Endpoint.parse(input).node())
                .collect(Collectors.toSet());
        List<String> outputs = new ArrayList<>();
        for (NodeDef node : nodes) {
            if (consumed.contains(node.getName()) || isPlaceholder(node)) {
                continue;
            }
            List<DataType> types = graph.outputTypes(node);
            if (graph.library().find(node.getOp()) == null) {
                // Kept, so that the load reports the unknown op.
                outputs.add(node.getName());
            }
            for (int i = 0; i < types.size(); i++) {
                if (DataTypes.dtype(types.get(i).getNumber()) != null) {
                    outputs.add(types.size() == 1 ? node.getName() : node.getName() + ":" + i);
                }
            }
        }
        if (outputs.isEmpty()) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    "the graph has no node that nothing consumes; name its outputs with withOutputs");
        }
        return outputs;
    }
}
