package dev.tenon.executor.graph;

import java.util.List;

/**
 * The nodes of one call, in order of execution. Immutable.
 *
 * @param outputs dense views
 * @param bufferCount more than any buffer's id
 * @param maskNodeCount the number of leading nodes after which a call works out which rows it can skip; -1 if never
 */
public record OperatorGraph(List<Node> nodes, List<View> outputs, int bufferCount, int maskNodeCount) {
    public OperatorGraph withNodes(List<Node> replacement) {
        return new OperatorGraph(replacement, outputs, bufferCount, maskNodeCount);
    }
}
