package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.NativeSession;
import dev.tenon.tensorflow.internal.SessionConfigs;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.GraphWriter;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.Value;
import dev.tenon.tensorflow.internal.flat.Weights;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Has TensorFlow compute, once for the whole model, whatever is the same in every call. */
final class ConstantFolding {
    private final NodeFactory factory;
    private final Weights weights;
    private final Map<Value, Value> computed = new HashMap<>();

    ConstantFolding(NodeFactory factory, Weights weights) {
        this.factory = factory;
        this.weights = weights;
    }

    FlatGraph apply(FlatGraph graph) {
        Stream<Value> consumed =
                graph.nodes().stream().filter(node -> !node.isConstant()).flatMap(node -> node.inputs().stream());
        List<Value> unfolded = Stream.concat(consumed, graph.outputs().stream())
                .filter(value -> value.isConstant() && value.node().leaf() == null)
                .distinct()
                .toList();
        if (unfolded.isEmpty()) {
            return graph;
        }
        List<Value> pending =
                unfolded.stream().filter(value -> !computed.containsKey(value)).toList();
        if (!pending.isEmpty()) {
            compute(pending);
        }
        return graph.replace(factory, computed);
    }

    private void compute(List<Value> values) {
        GraphWriter written = new GraphWriter(new FlatGraph(values), factory);
        try (NativeGraph graph = NativeGraph.of(written.graphDef());
                NativeSession session = new NativeSession(graph, SessionConfigs.runOnce())) {
            List<Leaf.Constant> results =
                    weights.adopt(session.call(List.of(), written.weights(), written.fetches(), List.of())
                            .runNative());
            for (int i = 0; i < values.size(); i++) {
                computed.put(
                        values.get(i), factory.constant(values.get(i).node().name(), results.get(i)));
            }
        }
    }
}
