package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;

/**
 * Writes a GRU as a loop over linear layers, which can then be prepacked. libtorch gives LSTMs to oneDNN itself, but a
 * GRU's products to OpenBLAS, which copies the hidden weights at every step.
 */
final class GruAsLoop implements TorchPass {
    @Override
    public String name() {
        return "GRUs as loops over linear layers";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        if (function.changesModes()) {
            return 0;
        }
        Graph graph = function.graph();
        int changed = 0;
        for (Node node : graph.nodes("aten::gru")) {
            try (Handles scratch = new Handles()) {
                Gru gru = node.input(2).kind() == TorchType.Kind.LIST ? Gru.of(node, scratch) : null;
                if (gru != null) {
                    gru.replace(node);
                    changed++;
                }
            }
        }
        return changed;
    }
}
