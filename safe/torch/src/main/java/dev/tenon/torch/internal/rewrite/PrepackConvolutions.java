package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;

/**
 * Packs the weights of convolutions once. Their results stay channels-last, the layout that oneDNN computes in, where
 * the plain operator converts its weights, its input and its result on every call.
 */
public final class PrepackConvolutions implements TorchPass {
    private final PackedWeights weights;

    PrepackConvolutions(PackedWeights weights) {
        this.weights = weights;
    }

    @Override
    public String name() {
        return "prepacked convolutions";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        LayerEmitter emitter = new LayerEmitter(function, weights.isBfloat16());
        int count = 0;
        for (Node node : Convolution.candidates(graph)) {
            try (Handles scratch = new Handles()) {
                if (function.channelsLastConvolutions().remove(node)
                        && Convolution.of(node, scratch) instanceof Convolution convolution) {
                    Builder build = Builder.before(node);
                    emitter.replace(
                            node,
                            Pointwise.describes(convolution)
                                    ? Pointwise.of(build, convolution, weights, scratch)
                                    : PackedConvolution.of(build, convolution, weights, scratch));
                    count++;
                }
            }
        }
        return count;
    }
}
