package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;

/** Writes a product with a constant matrix as {@code aten::linear}, the one form that later rewrites look for. */
final class FindLinears implements TorchPass {
    @Override
    public String name() {
        return "products as linear layers";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        if (function.changesModes()) {
            return 0;
        }
        int found = 0;
        for (Node node : graph.nodes("aten::addmm", "aten::mm", "aten::matmul")) {
            try (Handles scratch = new Handles()) {
                found += replace(node, scratch) ? 1 : 0;
            }
        }
        return found;
    }

    private static boolean replace(Node node, Handles scratch) {
        boolean biased = node.is("aten::addmm");
        if (node.inputs().size() != (biased ? 5 : 2)) {
            return false;
        }
        Handle matrix = Weights.of(node.input(biased ? 2 : 1), 2, scratch);
        if (matrix == null) {
            return false;
        }
        Handle bias = biased ? Weights.perChannel(node.input(0), matrix.shape().get(1), scratch) : null;
        if (biased && (bias == null || !isOne(node.input("beta")) || !isOne(node.input("alpha")))) {
            return false;
        }
        Value input = node.input(biased ? 1 : 0);
        Builder build = Builder.before(node);
        if (!node.is("aten::matmul")) {
            // A linear layer takes any rank, and these don't.
            Value wrongRank = build.call("aten::ne.int", build.call("aten::dim", input), 2L);
            build.when(wrongRank, then -> then.raise("mat1 must be a matrix"));
        }
        node.replaceWith(build.call("aten::linear", input, scratch.run("aten::t", matrix), bias));
        return true;
    }

    private static boolean isOne(Value scale) {
        return scale.literal() instanceof Number number && number.doubleValue() == 1;
    }
}
