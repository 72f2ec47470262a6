package dev.tenon.executor.plan;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.OperatorGraph;
import dev.tenon.executor.graph.View;
import dev.tenon.pass.Pass;
import dev.tenon.pass.PassResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/** Makes an elementwise node the epilogue of the node that computes one of its inputs, if nothing else reads that. */
final class FuseEpilogues implements Pass<OperatorGraph> {
    @Override
    public String name() {
        return "executor epilogues";
    }

    @Override
    public PassResult<OperatorGraph> apply(OperatorGraph graph) {
        Map<Buffer, Integer> readCounts = new HashMap<>();
        graph.outputs().forEach(output -> readCounts.merge(output.buffer(), 1, Integer::sum));
        graph.nodes()
                .forEach(node -> node.listReads().forEach(read -> readCounts.merge(read.buffer(), 1, Integer::sum)));
        Map<Buffer, Integer> producers = new HashMap<>();
        List<@Nullable Node> nodes = new ArrayList<>();
        for (Node node : graph.nodes()) {
            Node result = node;
            for (int i = 0; i < node.inputs().size() && result.epilogue() == null; i++) {
                Integer index = producers.get(node.input(i).buffer());
                Node fused = index == null ? null : tryFuse(Objects.requireNonNull(nodes.get(index)), node, i);
                if (index != null && fused != null) {
                    nodes.set(index, null);
                    result = fused;
                }
            }
            if (acceptsEpilogue(node) && readCounts.getOrDefault(node.output(), 0) == 1) {
                producers.put(node.output(), nodes.size());
            }
            nodes.add(result);
        }
        List<Node> kept = nodes.stream().filter(Objects::nonNull).toList();
        return new PassResult<>(graph.withNodes(kept), nodes.size() - kept.size());
    }

    private static boolean acceptsEpilogue(Node node) {
        return switch (node.operator()) {
            case Operator.Linear _, Operator.Convolution _, Operator.Pool _, Operator.Normalize _, Operator.Softmax _ ->
                true;
            default -> false;
        };
    }

    /** Succeeds if the consumer reads the whole result in order, and its other inputs are matrices of that shape. */
    private static @Nullable Node tryFuse(Node producer, Node consumer, int inputIndex) {
        Buffer result = producer.output();
        View read = consumer.input(inputIndex);
        if (!(consumer.operator() instanceof Operator.Pointwise(Expression expression, List<Float> parameters))
                || !read.isDense()
                || read.elementCount() != result.elementCount()) {
            return null;
        }
        List<View> operands = new ArrayList<>();
        for (int i = 0; i < consumer.inputs().size(); i++) {
            View matrix = consumer.input(i).tryReshape(result.rowCount(), result.rowLength());
            if (matrix == null || matrix.stride(1) > 1) {
                return null;
            }
            if (i != inputIndex) {
                operands.add(matrix);
            }
        }
        Expression renumbered =
                expression.replaceInputs(i -> new Expression.Input(i == inputIndex ? 0 : i + (i < inputIndex ? 1 : 0)));
        Node.Epilogue epilogue = new Node.Epilogue(new Operator.Pointwise(renumbered, parameters), operands);
        return new Node(producer.operator(), producer.inputs(), consumer.outputs(), epilogue);
    }
}
