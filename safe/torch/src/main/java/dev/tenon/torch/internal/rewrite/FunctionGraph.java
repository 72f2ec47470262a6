package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** One function's graph on its way through a {@link TorchPipeline}, and what its passes know about it. Not thread-safe. */
public final class FunctionGraph {
    private static final Pattern CHANGES_MODE =
            Pattern.compile("aten::(set_autocast.*|grad|backward)|.*_enter_autocast|prim::(Enter|Call.*|grad)");
    private static final Pattern MAKES_UNUSUAL =
            Pattern.compile(".*(sparse|nested_|quantize_per|to_mkldnn|_names|rename|align_).*");

    private final Graph graph;
    private final boolean changesState;
    private final Map<Integer, Integer> inputRanks;
    private final boolean changesModes;
    private final boolean hasUnusualTensors;
    private final Set<Node> channelsLastConvolutions = new HashSet<>();
    private final Map<Node, Node> epilogues = new HashMap<>();

    /**
     * Does not own the graph.
     *
     * @param inputRanks by index among the graph's inputs, the ranks that are enforced before each call
     */
    public FunctionGraph(Graph graph, boolean changesState, Map<Integer, Integer> inputRanks) {
        this.graph = graph;
        this.changesState = changesState;
        this.inputRanks = Map.copyOf(inputRanks);
        List<Node> nodes = graph.nodes();
        changesModes = nodes.stream().map(Node::kind).distinct().anyMatch(CHANGES_MODE.asMatchPredicate());
        hasUnusualTensors = changesState
                || nodes.stream().map(Node::kind).distinct().anyMatch(MAKES_UNUSUAL.asMatchPredicate())
                || nodes.stream().anyMatch(node -> Effects.isOpaque(node) || isUnusualSource(node));
    }

    public Graph graph() {
        return graph;
    }

    public boolean changesState() {
        return changesState;
    }

    /** Whether it may switch on autocast, after which float32 layers aren't float32, or take gradients through layers. */
    public boolean changesModes() {
        return changesModes;
    }

    /** Whether a tensor in it may be sparse, nested, quantized or named. A caller can't pass such a tensor. */
    public boolean hasUnusualTensors() {
        return hasUnusualTensors;
    }

    private static boolean isUnusualSource(Node node) {
        if (node.is("prim::GetAttr")) {
            Node owner = node;
            while (owner.is("prim::GetAttr")) {
                owner = owner.input(0).node();
            }
            TorchType type = node.output().type().required();
            return owner.is("prim::Param") && type.kind() != TorchType.Kind.OBJECT && type.mayHoldTensors();
        }
        try (Handles scratch = new Handles()) {
            return node.is("prim::Constant")
                    && node.output().type().mayHoldTensors()
                    && node.output().constant() instanceof Handle constant
                    && !scratch.tensorsIn(scratch.add(constant)).stream().allMatch(Handle::isStrided);
        }
    }

    /** The enforced rank of an input of the graph, or 0. */
    int getMinimumRank(Value input) {
        return inputRanks.getOrDefault(input.index(), 0);
    }

    /** Mutable: the convolutions for which {@link ChooseLayouts} proved that any result layout will do. */
    Set<Node> channelsLastConvolutions() {
        return channelsLastConvolutions;
    }

    /** Mutable: for each layer, the activation or sum that {@link FuseEpilogues} proved it can absorb. */
    Map<Node, Node> epilogues() {
        return epilogues;
    }
}
