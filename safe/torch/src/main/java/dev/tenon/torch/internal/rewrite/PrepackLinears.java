package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;

/** Packs the weights of linear layers once, and sends the layers to oneDNN. */
record PrepackLinears(PackedWeights weights, double blasScale) implements TorchPass {
    @Override
    public String name() {
        return "prepacked linear layers";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        if (function.changesModes()) {
            return 0;
        }
        LayerEmitter emitter = new LayerEmitter(function, weights.isBfloat16());
        int count = 0;
        for (Node node : graph.nodes("aten::linear")) {
            try (Handles scratch = new Handles()) {
                if (Linear.of(node, scratch) instanceof Linear linear) {
                    emitter.replace(node, PackedLinear.of(Builder.before(node), linear, weights, blasScale, scratch));
                    count++;
                }
            }
        }
        return count;
    }
}
