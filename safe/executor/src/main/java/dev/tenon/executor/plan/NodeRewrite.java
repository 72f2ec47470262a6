package dev.tenon.executor.plan;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.OperatorGraph;
import dev.tenon.pass.Pass;
import dev.tenon.pass.PassResult;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** A pass that gives single nodes another operator. */
interface NodeRewrite extends Pass<OperatorGraph> {
    /** Returns null to keep the node as it is. */
    @Nullable
    Operator findReplacement(Node node);

    @Override
    default PassResult<OperatorGraph> apply(OperatorGraph graph) {
        List<Node> nodes = new ArrayList<>();
        int rewriteCount = 0;
        for (Node node : graph.nodes()) {
            Operator replacement = findReplacement(node);
            nodes.add(replacement == null ? node : node.withOperator(replacement));
            rewriteCount += replacement == null ? 0 : 1;
        }
        return new PassResult<>(graph.withNodes(nodes), rewriteCount);
    }
}
