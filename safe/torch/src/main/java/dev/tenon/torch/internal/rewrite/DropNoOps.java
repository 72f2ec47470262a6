package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import java.util.regex.Pattern;

/** Removes dropout that is switched off, which would stand between layers that can be fused. */
final class DropNoOps implements TorchPass {
    private static final Pattern DROPOUT = Pattern.compile("aten::(feature_)?(alpha_)?dropout_?");

    @Override
    public String name() {
        return "dropped no-ops";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        int dropped = 0;
        for (Node node : graph.nodes()) {
            if (DROPOUT.matcher(node.kind()).matches()
                    && Boolean.FALSE.equals(node.input("train").literal())
                    && node.input("p").literal() instanceof Double probability
                    && probability >= 0
                    && probability <= 1) {
                node.output().replaceWith(node.input(0));
                node.destroy();
                dropped++;
            }
        }
        return dropped;
    }
}
