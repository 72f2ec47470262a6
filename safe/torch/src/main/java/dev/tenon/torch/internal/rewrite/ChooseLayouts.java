package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/**
 * Selects the convolutions whose results may be channels-last, the layout that oneDNN computes in.
 *
 * <p>An operator outside {@link LayoutRules}' allowlists gets exactly the strides that it gets in the saved graph. From
 * its inputs, this walks back to a new tensor that is known to be contiguous there, and copies that to row-major order.
 * A convolution that it passes on the way stays as it was saved.
 */
final class ChooseLayouts implements TorchPass {
    private static final long CONTIGUOUS_FORMAT = 0;

    @Override
    public String name() {
        return "channels-last convolutions";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        Graph graph = function.graph();
        List<Node> convolutions = new ArrayList<>(Convolution.candidates(graph));
        convolutions.removeIf(node -> !hasConstantWeights(node));
        if (convolutions.isEmpty() || function.changesModes()) {
            return 0;
        }
        LayoutFlow flow = new LayoutFlow(function);
        Set<Value> affected =
                flow.findAffectedValues(convolutions.stream().map(Node::output).toList());
        Set<Value> permuted = flow.findPermutedValues();
        List<Value> restored = new ArrayList<>();
        Deque<Value> pending = new ArrayDeque<>(flow.getObservedValues());
        while (!pending.isEmpty()) {
            Value value = pending.pop();
            if (!affected.remove(value)) {
                continue;
            }
            if (isNewTensor(value) && !permuted.contains(value) && !function.hasUnusualTensors()) {
                restored.add(value);
            } else {
                convolutions.remove(value.node());
                pending.addAll(flow.getSources(value));
            }
        }
        List<Node> views = graph.nodes("aten::view", "aten::_unsafe_view", "aten::view_as").stream()
                .filter(view -> affected.contains(view.input(0)))
                .toList();
        restored.forEach(ChooseLayouts::restoreRowMajorOrder);
        views.forEach(ChooseLayouts::replaceWithReshape);
        function.channelsLastConvolutions().addAll(convolutions);
        return convolutions.size();
    }

    private static boolean hasConstantWeights(Node node) {
        try (Handles scratch = new Handles()) {
            return Convolution.of(node, scratch) != null;
        }
    }

    private static boolean isNewTensor(Value value) {
        return value.kind() == TorchType.Kind.TENSOR && Effects.allocatesOutputs(value.node());
    }

    /** {@code contiguous} would keep the channels-last strides of a tensor with one channel, which select kernels too. */
    private static void restoreRowMajorOrder(Value tensor) {
        List<Value.Use> uses = tensor.uses();
        Value copy = Builder.after(tensor.node()).call("aten::clone", tensor, CONTIGUOUS_FORMAT);
        uses.forEach(use -> use.node().replaceInput(use.index(), copy));
    }

    /** A view may not exist for the new strides. A reshape is the same where it does. */
    private static void replaceWithReshape(Node view) {
        String reshape = view.is("aten::view_as") ? "aten::reshape_as" : "aten::reshape";
        view.replaceWith(Builder.before(view).call(reshape, view.input(0), view.input(1)));
    }
}
