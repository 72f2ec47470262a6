package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;

/** Stacks many vectors as rows and transposes once. As columns, each costs a view and a strided copy of its own. */
final class StackRows implements TorchPass {
    private static final int FEWEST = 5;

    @Override
    public String name() {
        return "stacked columns as rows";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        if (function.hasUnusualTensors()) {
            return 0;
        }
        int changed = 0;
        for (Node stack : graph.nodes("aten::stack")) {
            Value list = stack.input(0);
            if (stack.inputs().size() == 2
                    && list.node().is("prim::ListConstruct")
                    && list.node().inputs().size() >= FEWEST
                    && stack.equals(list.soleUser())
                    && stack.input(1).literal() instanceof Long axis
                    && Math.abs(axis) == 1) {
                Builder build = Builder.before(stack);
                Value vectors = build.call(
                        "aten::eq.int", build.call("aten::dim", list.node().input(0)), 1L);
                stack.replaceWith(build.choose(
                        vectors,
                        side -> side.call("aten::contiguous", side.call("aten::t", side.call("aten::stack", list))),
                        side -> side.call("aten::stack", list, axis)));
                changed++;
            }
        }
        return changed;
    }
}
