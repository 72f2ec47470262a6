package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import java.util.List;

/**
 * Takes apart the single operators that {@code nn.MultiheadAttention} and {@code nn.TransformerEncoderLayer} use in
 * eval mode. Inside, their products run on one OpenBLAS thread; apart, they can be prepacked.
 */
final class SplitAttention implements TorchPass {
    @Override
    public String name() {
        return "attention as linear layers";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        if (function.changesModes()) {
            return 0;
        }
        Graph graph = function.graph();
        List<Node> nodes = graph.nodes(FusedAttention.LAYER, FusedAttention.ATTENTION).stream()
                .filter(FusedAttention::isExpandable)
                .toList();
        boolean nested = !nodes.isEmpty() && function.hasUnusualTensors();
        int split = 0;
        for (Node node : nodes) {
            if (node.input("embed_dim").literal() instanceof Long width
                    && node.input(node.is(FusedAttention.LAYER) ? "num_heads" : "num_head")
                                    .literal()
                            instanceof Long heads
                    && heads > 0
                    && width % heads == 0) {
                node.replaceWith(new FusedAttention(node, width, heads).expand(Builder.before(node), nested));
                split++;
            }
        }
        return split;
    }
}
