package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.ir.Graph;

/** Computes once what depends on the weights alone, such as a transposed matrix or a table of positions. */
final class FoldConstants implements TorchPass {
    @Override
    public String name() {
        return "folded constants";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        if (function.changesModes()) {
            return 0;
        }
        long before = countOperations(graph);
        graph.foldConstants(true);
        return (int) (before - countOperations(graph));
    }

    private static long countOperations(Graph graph) {
        return graph.nodes().stream().filter(node -> !node.is("prim::Constant")).count();
    }
}
