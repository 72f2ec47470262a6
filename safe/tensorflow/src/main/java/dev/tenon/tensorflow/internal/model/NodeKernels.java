package dev.tenon.tensorflow.internal.model;

import dev.tenon.Tensor;
import dev.tenon.executor.graph.ForeignOperation;
import dev.tenon.tensorflow.internal.SessionConfigs;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.GraphWriter;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.flat.Node;
import dev.tenon.tensorflow.internal.flat.NodeFactory;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Runs single nodes in TensorFlow, with one session for each distinct op and attributes. Thread-safe until closed. */
final class NodeKernels implements AutoCloseable {
    private final Library library;
    private final Map<List<?>, Kernel> kernels = new HashMap<>();

    private record Kernel(String op, Variant variant) implements ForeignOperation {
        @Override
        public List<Tensor> run(List<Tensor> inputs) {
            return List.of(variant.run(inputs.toArray(Tensor[]::new), 1));
        }

        @Override
        public String toString() {
            return op;
        }
    }

    NodeKernels(Library library) {
        this.library = library;
    }

    synchronized ForeignOperation get(Node node) {
        return kernels.computeIfAbsent(
                List.of(node.op(), node.attrs()), _ -> new Kernel(node.op(), createVariant(node)));
    }

    /** The variant that runs {@code graph} as it is, on the calling thread. */
    static Variant createPlainVariant(FlatGraph graph, NodeFactory factory, List<String> inputNames) {
        GraphWriter written = new GraphWriter(graph, factory);
        return new Variant(written.graphDef(), written, SessionConfigs.flat(1), inputNames, null);
    }

    private Variant createVariant(Node node) {
        NodeFactory factory = new NodeFactory(library);
        List<String> names = IntStream.range(0, node.inputs().size())
                .mapToObj(i -> "input_" + i)
                .toList();
        List<Value> inputs = IntStream.range(0, names.size())
                .mapToObj(i -> factory.input(
                        names.get(i), node.inputs().get(i).dtype(), Shape.UNKNOWN, new Leaf.Input(List.of(i), false)))
                .toList();
        Node copy = factory.node(node.name(), node.op(), inputs, List.of(), node.attrs());
        return createPlainVariant(
                new FlatGraph(IntStream.range(0, copy.types().size())
                        .mapToObj(copy::output)
                        .toList()),
                factory,
                names);
    }

    @Override
    public synchronized void close() {
        kernels.values().forEach(kernel -> kernel.variant.close());
        kernels.clear();
    }
}
