package dev.tenon.torch.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Block;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.rewrite.PrecisionRules.Rule;
import java.util.ArrayList;
import java.util.List;

/**
 * Computes a bfloat16 or float16 checkpoint in float32, for which the other passes have kernels. Values are rounded where
 * they leave the {@link HalfPrecisionRegion}, and not after each operator, so results keep their dtypes and are closer to
 * the exact ones.
 */
final class WidenHalfPrecision implements TorchPass {
    /** A smaller model gains little, and keeps every rounding. */
    private static final long MIN_BYTES = 128 << 10;
    /** For a larger model, twice the memory is the greater harm. */
    private static final long MAX_BYTES = 2L << 30;

    private static final long FLOAT32 = ScalarTypes.code(DType.FLOAT32);

    /** A conversion of one input of a node. */
    private record Conversion(Node node, int index, long dtype) {}

    @Override
    public String name() {
        return "half-precision layers in float32";
    }

    @Override
    public int rewrite(FunctionGraph function) {
        if (function.changesModes()) {
            return 0;
        }
        int count = 0;
        for (DType half : List.of(DType.BFLOAT16, DType.FLOAT16)) {
            long byteCount = countConstantBytes(function.graph(), half);
            count += byteCount >= MIN_BYTES && byteCount <= MAX_BYTES ? widen(function.graph(), half) : 0;
        }
        return count;
    }

    private static long countConstantBytes(Graph graph, DType dtype) {
        long byteCount = 0;
        for (Node node : graph.nodes("prim::Constant")) {
            try (Handle tensor = node.output().kind() == TorchType.Kind.TENSOR
                    ? node.output().constant()
                    : null) {
                byteCount += tensor != null && tensor.dtype() == dtype ? tensor.byteSize() : 0;
            }
        }
        return byteCount;
    }

    private static int widen(Graph graph, DType half) {
        HalfPrecisionRegion region = new HalfPrecisionRegion(graph, half);
        long halfCode = ScalarTypes.code(half);
        List<Conversion> conversions = new ArrayList<>();
        List<Node> casts = new ArrayList<>();
        List<Node> queries = new ArrayList<>();
        int layerCount = 0;
        for (Node node : listConsumers(graph)) {
            Rule rule = region.contains(node) ? PrecisionRules.getRule(node) : Rule.UNKNOWN;
            layerCount += rule == Rule.UNIFORM ? 1 : 0;
            if (rule == Rule.CAST) {
                casts.add(node);
            } else if (node.is("prim::dtype") && region.isWidened(node.input(0))) {
                queries.add(node);
            } else {
                for (int i = 0; i < node.inputs().size(); i++) {
                    Value input = node.input(i);
                    if (region.contains(node) ? region.needsWidening(node, input) : region.isWidened(input)) {
                        conversions.add(new Conversion(node, i, region.contains(node) ? FLOAT32 : halfCode));
                    }
                }
            }
        }
        AliasAnalysis aliases = new AliasAnalysis(graph);
        if (layerCount == 0
                || conversions.stream().anyMatch(conversion -> breaksAlias(conversion, aliases))
                || casts.stream().anyMatch(cast -> aliases.isWrittenAfter(cast.output(), cast))) {
            return 0;
        }
        conversions.forEach(WidenHalfPrecision::convert);
        queries.forEach(query -> query.replaceWith(Builder.before(query).constant(halfCode)));
        casts.forEach(cast -> cast.replaceWith(cast.input(0)));
        return layerCount;
    }

    /** Every node, and the end of every block. */
    private static List<Node> listConsumers(Graph graph) {
        List<Node> consumers = new ArrayList<>(List.of(graph.block().end()));
        for (Node node : graph.nodes()) {
            consumers.add(node);
            node.blocks().stream().map(Block::end).forEach(consumers::add);
        }
        return consumers;
    }

    /** A conversion is a copy, so a write can't pass through it in either direction. */
    private static boolean breaksAlias(Conversion conversion, AliasAnalysis aliases) {
        Node node = conversion.node();
        Value input = node.input(conversion.index());
        if (node.is("prim::Return")) {
            return node.owner().owner() instanceof Node branch && aliases.isWrittenAfter(input, branch);
        }
        boolean keepsReference = Effects.sharedWithOutputs(node).contains(input) || Effects.storesInFirstInput(node);
        return input.kind() != TorchType.Kind.TENSOR
                || Effects.isOpaque(node)
                || Effects.writes(node).contains(input)
                || (keepsReference && aliases.isWrittenAfter(input, node));
    }

    /** A constant is converted now, and freed after its last use, so that the weights are never all held twice. */
    private static void convert(Conversion conversion) {
        Node node = conversion.node();
        Value input = node.input(conversion.index());
        Builder build = Builder.before(node);
        try (Handle constant = input.constant();
                Handle converted = constant == null
                        ? null
                        : Operator.named("aten::to.dtype").keep(constant, conversion.dtype())) {
            node.replaceInput(
                    conversion.index(),
                    converted == null
                            ? build.call("aten::to.dtype", input, conversion.dtype())
                            : build.constant(converted));
        }
        if (input.isConstant() && !input.isUsed()) {
            input.node().destroy();
        }
    }
}
