package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Assigns to each layer the activation or residual sum that follows it, for the prepacking passes to emit as one kernel.
 *
 * @param bfloat16 whether layers compute in bfloat16, which a residual must not be rounded to
 */
record FuseEpilogues(boolean bfloat16) implements TorchPass {
    @Override
    public String name() {
        return "fused activations and residuals";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        if (function.changesModes()) {
            return 0;
        }
        List<Node> layers = new ArrayList<>(function.channelsLastConvolutions());
        graph.nodes("aten::linear").stream().filter(Linear::hasConstantWeights).forEach(layers::add);
        AliasAnalysis aliases = new AliasAnalysis(graph);
        for (Node layer : layers) {
            Node reader = Dataflow.soleReader(layer.output());
            if (reader != null
                    && (isFusableActivation(reader) || (!bfloat16 && isFusableSum(layer, reader, aliases)))) {
                function.epilogues().put(layer, reader);
            }
        }
        return function.epilogues().size();
    }

    private static boolean isFusableActivation(Node reader) {
        return Activation.of(reader) instanceof Activation activation && activation.fuses();
    }

    /** The other operand must be ready before the layer runs, so at most one of two layers absorbs their sum. */
    private static boolean isFusableSum(Node layer, Node sum, AliasAnalysis aliases) {
        // The sum may have a larger shape, which a query for the layer's shape must not see.
        Value addend = sum.equals(layer.output().soleUser()) ? Dataflow.otherAddend(sum, layer.output()) : null;
        return addend != null
                && !addend.isConstant()
                && addend.node().isBefore(layer)
                && !aliases.isWrittenBetween(addend, layer, sum)
                // The fused kernel allocates its result, so nothing may expect the sum in the addend.
                && (!Effects.writes(sum).contains(addend) || Dataflow.isExclusive(addend));
    }
}
