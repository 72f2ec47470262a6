package dev.tenon.torch.internal.run;

import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;

/** Gives a graph one more input, a bool tensor, and makes it stop soon after another thread sets that to true. */
final class Checkpoints {
    private Checkpoints() {}

    /** @param betweenOperators false to stop only in loops, which otherwise might never end */
    static void add(Graph graph, boolean betweenOperators) {
        Value stop = graph.block().addInput(TorchType.TENSOR);
        for (Node node : graph.nodes()) {
            if (node.is("prim::Loop")) {
                check(Builder.atStartOf(node.blocks().get(0)), stop);
            } else if (betweenOperators && computesTensor(node)) {
                check(Builder.before(node), stop);
            }
        }
    }

    /** Views and sizes take no time worth a check. */
    private static boolean computesTensor(Node node) {
        Schema schema = node.kind().startsWith("prim::") ? null : node.schema();
        return schema != null
                && schema.returns().stream()
                        .anyMatch(result -> result.type().mayHoldTensors() && (result.written() || !result.aliased()));
    }

    private static void check(Builder build, Value stop) {
        build.when(build.call("aten::Bool.Tensor", stop), stopped -> stopped.raise("the call was cancelled"));
    }
}
