package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/**
 * Passes a batch of one through a chain of linear layers as a vector. OpenBLAS reads a matrix once for a vector, but
 * for a matrix of one row it may first copy it, which takes ten times as long.
 */
record RowsAsVectors(double blasScale) implements TorchPass {
    @Override
    public String name() {
        return "single rows as vectors";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        if (function.hasUnusualTensors() || function.changesModes()) {
            return 0;
        }
        Set<Node> chained = new HashSet<>();
        int chains = 0;
        for (Node first : graph.nodes("aten::linear")) {
            if (chained.contains(first) || !Linear.hasConstantWeights(first)) {
                continue;
            }
            boolean anySmall = false;
            Node last = first;
            for (Node link = first; link != null; link = following(link)) {
                chained.add(link);
                anySmall |= link.is("aten::linear") && isSmall(link, blasScale);
                last = link;
            }
            if (anySmall && !endsInResidual(last)) {
                wrap(first, last);
                chains++;
            }
        }
        return chains;
    }

    private static @Nullable Node following(Node link) {
        Node next = link.output().soleUser();
        return next != null && (Linear.hasConstantWeights(next) || Activation.of(next) != null) ? next : null;
    }

    private static boolean isSmall(Node layer, double blasScale) {
        try (Handles scratch = new Handles()) {
            Handle weight = Weights.of(layer.input(1), 2, scratch);
            return weight != null && PackedLinear.isSmall(weight, blasScale);
        }
    }

    /** Such a layer is better fused with its sum. */
    private static boolean endsInResidual(Node last) {
        Node next = last.output().soleUser();
        return last.is("aten::linear") && next != null && Dataflow.otherAddend(next, last.output()) != null;
    }

    private static void wrap(Node first, Node last) {
        Builder before = Builder.before(first);
        Value input = first.input(0);
        Value single;
        try (Handles scratch = new Handles()) {
            Handle weight = Objects.requireNonNull(Weights.of(first.input(1), 2, scratch));
            single = before.and(
                    before.call("aten::eq.int", before.call("aten::dim", input), 2L),
                    side -> side.call(
                            "aten::eq.int_list",
                            side.call("aten::size", input),
                            List.of(1L, weight.shape().get(1))));
        }
        first.replaceInput(
                0, before.choose(single, side -> side.call("aten::select.int", input, 0L, 0L), side -> input));

        Value result = last.output();
        List<Value.Use> uses = result.uses();
        Value restored =
                Builder.after(last).choose(single, side -> side.call("aten::unsqueeze_", result, 0L), side -> result);
        uses.forEach(use -> use.node().replaceInput(use.index(), restored));
    }
}
