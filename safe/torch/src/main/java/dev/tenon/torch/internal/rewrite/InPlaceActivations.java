package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;

/** Lets an activation overwrite a result that nothing else reads, which saves an allocation and stays in the cache. */
final class InPlaceActivations implements TorchPass {
    @Override
    public String name() {
        return "activations in place";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        if (function.hasUnusualTensors() || function.changesModes()) {
            return 0;
        }
        int changed = 0;
        for (Node node : graph.nodes()) {
            Activation activation = node.kind().endsWith("_") ? null : Activation.of(node);
            if (activation != null && activation.keepsDtype() && Dataflow.isExclusive(node.input(0))) {
                node.output().replaceWith(activation.call(Builder.before(node), node.input(0), true));
                node.destroy();
                changed++;
            }
        }
        return changed;
    }
}
