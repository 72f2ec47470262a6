package dev.tenon.executor.plan;

import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.OperatorGraph;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.pass.Pass;
import dev.tenon.pass.PassResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Lets a call skip the tokens that cannot affect its outputs: those that no later node reads, those that a weighted sum
 * multiplies by 0, and those that attention masks. The last two hold only for finite values, which {@link
 * MagnitudeBounds} must prove. The nodes that compute the masks move to the front.
 */
record SkipUnusedRows(WeightStore weights) implements Pass<OperatorGraph> {
    private static final int MASK_INDEX = 3;

    @Override
    public String name() {
        return "skipped unused tokens";
    }

    @Override
    public PassResult<OperatorGraph> apply(OperatorGraph graph) {
        if (graph.nodes().stream()
                .noneMatch(node -> node.operator() instanceof Operator.Attention
                        || node.operator() instanceof Operator.WeightedSum)) {
            return new PassResult<>(graph, 0);
        }
        MagnitudeBounds bounds = new MagnitudeBounds(weights);
        // What depends on a product is not worth computing in full in order to skip the rest.
        Set<Buffer> expensive = new HashSet<>();
        List<View> masks = new ArrayList<>();
        List<Node> nodes = new ArrayList<>();
        for (Node node : graph.nodes()) {
            Node proved = prove(node, bounds, expensive, masks);
            bounds.add(proved);
            nodes.add(proved);
            if (node.countMultiplyAdds() > 0
                    || node.operator() instanceof Operator.WeightedSum
                    || node.listReads().stream().anyMatch(read -> expensive.contains(read.buffer()))) {
                expensive.addAll(node.outputs());
            }
        }
        shareScoreBound(nodes);
        List<Node> ordered = new ArrayList<>(DeadNodes.findAncestors(nodes, masks));
        Set<Node> moved = Collections.newSetFromMap(new IdentityHashMap<>());
        moved.addAll(ordered);
        nodes.stream().filter(node -> !moved.contains(node)).forEach(ordered::add);
        return new PassResult<>(
                new OperatorGraph(ordered, graph.outputs(), graph.bufferCount(), moved.size()),
                Math.max(1, masks.size()));
    }

    /** Returns {@code node} with what is proved of it, and adds the input that says what it skips to {@code masks}. */
    private static Node prove(Node node, MagnitudeBounds bounds, Set<Buffer> expensive, List<View> masks) {
        if (node.operator() instanceof Operator.WeightedSum
                && !expensive.contains(node.input(1).buffer())
                && Double.isFinite(bounds.get(node.input(0)))) {
            masks.add(node.input(1));
            return node.withOperator(new Operator.WeightedSum(true));
        }
        if (node.operator() instanceof Operator.Attention attention) {
            List<View> mask = node.inputs().subList(MASK_INDEX, node.inputs().size());
            double scoreBound = bounds.computeScoreBound(node, attention);
            if (Double.isFinite(scoreBound) && mask.stream().noneMatch(view -> expensive.contains(view.buffer()))) {
                masks.addAll(mask);
                return withScoreBound(node, attention, scoreBound);
            }
        }
        return node;
    }

    /** Gives all layers the largest bound, so that one scan of a mask serves them all. */
    private static void shareScoreBound(List<Node> nodes) {
        double largest = nodes.stream()
                .mapToDouble(
                        node -> node.operator() instanceof Operator.Attention attention ? attention.scoreBound() : 0)
                .filter(Double::isFinite)
                .max()
                .orElse(0);
        nodes.replaceAll(node ->
                node.operator() instanceof Operator.Attention attention && Double.isFinite(attention.scoreBound())
                        ? withScoreBound(node, attention, largest)
                        : node);
    }

    private static Node withScoreBound(Node node, Operator.Attention attention, double scoreBound) {
        return node.withOperator(new Operator.Attention(attention.scale(), attention.masking(), scoreBound));
    }
}
