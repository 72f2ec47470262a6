package dev.tenon.torch.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Graph;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.OperatorTrait;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.rewrite.PrecisionRules.Rule;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/**
 * Finds the nodes that can compute in float32 in place of one half-precision dtype: the layers with such weights, and the
 * allowlisted operators on their results. What is computed apart from layers, such as a table of positions, stays outside.
 */
final class HalfPrecisionRegion {
    /** The dtype that a tensor, or each tensor in a list, has in the saved graph. */
    private enum Precision {
        HALF,
        FLOAT32,
        INTEGRAL,
        /** A constant of rank 0, which gives way to the other operands. */
        SCALAR,
        UNKNOWN
    }

    private static final Set<String> LIST_READERS =
            Operators.parse("cat concat stack einsum __getitem__ prim::ListUnpack");

    private final DType half;
    private final Map<Value, Precision> precisions = new HashMap<>();
    private final Set<Node> nodes = new HashSet<>();
    private final Set<Value> widened = new HashSet<>();
    /** The widened values, and the float32 values that are computed from them. */
    private final Set<Value> activations = new HashSet<>();

    HalfPrecisionRegion(Graph graph, DType half) {
        this.half = half;
        graph.nodes().forEach(this::visit);
    }

    /** Whether a node takes its half-precision operands as float32. */
    boolean contains(Node node) {
        return nodes.contains(node);
    }

    /** Whether a value is half-precision in the saved graph, and float32 once the region is. */
    boolean isWidened(Value value) {
        return widened.contains(value);
    }

    /** Whether an input of a node in the region must be converted to float32. */
    boolean needsWidening(Node node, Value input) {
        return getPrecision(input) == Precision.HALF
                && !widened.contains(input)
                && (PrecisionRules.getOperands(node).contains(input)
                        || input.equals(Operators.findArgument(node, "attn_mask")));
    }

    private void visit(Node node) {
        if (node.is("prim::Constant")) {
            precisions.put(node.output(), readPrecision(node.output()));
            return;
        }
        Rule rule = PrecisionRules.getRule(node);
        List<Value> operands = rule == Rule.UNKNOWN ? List.of() : PrecisionRules.getOperands(node);
        Precision requested = findRequestedPrecision(node);
        Precision result = requested != null ? requested : inferPrecision(node, rule, operands);
        boolean readsWidened = operands.stream().anyMatch(widened::contains);
        boolean readsActivation = operands.stream().anyMatch(activations::contains);
        boolean inside = switch (rule) {
            case UNIFORM -> result == Precision.HALF && hasKnownMask(node);
            case PROMOTING ->
                (readsWidened || node.is("aten::embedding"))
                        && result == (requested == null ? Precision.HALF : Precision.FLOAT32)
                        && canWidenResults(node);
            case CAST ->
                readsActivation && keepsLayout(node) && (result == Precision.HALF || result == Precision.FLOAT32);
            case SHAPE_QUERY -> true;
            case INTEGRAL, UNKNOWN -> false;
        };
        if (inside) {
            nodes.add(node);
        }
        if (inside && rule == Rule.UNIFORM) {
            // The layer would refuse any other dtype.
            operands.stream()
                    .filter(operand -> getPrecision(operand) == Precision.UNKNOWN)
                    .forEach(operand -> precisions.put(operand, Precision.HALF));
        }
        for (Value output : node.outputs()) {
            if (output.type().mayHoldTensors()) {
                precisions.put(output, canWidenResults(node) ? result : Precision.UNKNOWN);
                if (inside && result == Precision.HALF) {
                    widened.add(output);
                }
                if (widened.contains(output) || (readsActivation && result == Precision.FLOAT32)) {
                    activations.add(output);
                }
            }
        }
    }

    private Precision inferPrecision(Node node, Rule rule, List<Value> operands) {
        List<Precision> known = operands.stream().map(this::getPrecision).toList();
        if (rule == Rule.INTEGRAL) {
            return Precision.INTEGRAL;
        }
        if (rule == Rule.UNIFORM) {
            // An operand of unknown dtype may have another use, in a call that doesn't reach this node.
            boolean provable = operands.stream()
                    .allMatch(operand -> getPrecision(operand) != Precision.UNKNOWN
                            || (operand.kind() == TorchType.Kind.TENSOR
                                    && operand.node().owner().equals(node.owner())));
            boolean isHalf =
                    !known.isEmpty() && known.getFirst() != Precision.FLOAT32 && known.contains(Precision.HALF);
            return provable && isHalf ? Precision.HALF : Precision.UNKNOWN;
        }
        Set<Precision> distinct = new HashSet<>(known);
        if (distinct.equals(Set.of(Precision.INTEGRAL)) && !OperatorTrait.POINTWISE.appliesTo(node.kind())) {
            return Precision.INTEGRAL;
        }
        distinct.removeAll(Set.of(Precision.INTEGRAL, Precision.SCALAR));
        // A write keeps the dtype of its target, whatever the other operands are.
        boolean keepsTarget = Effects.writes(node).stream().allMatch(target -> distinct.contains(getPrecision(target)));
        return distinct.size() == 1 && keepsTarget ? distinct.iterator().next() : Precision.UNKNOWN;
    }

    /** Null unless the node names the dtype of its result. */
    private @Nullable Precision findRequestedPrecision(Node node) {
        if (node.is("aten::type_as") || (node.is("aten::to") && Operators.findArgument(node, "other") != null)) {
            Precision other = getPrecision(node.input(1));
            return other == Precision.SCALAR ? Precision.UNKNOWN : other;
        }
        Value dtype = Effects.isOpaque(node) ? null : Operators.findArgument(node, "dtype");
        if (dtype == null || dtype.isNone()) {
            return null;
        }
        if (dtype.node().is("prim::dtype")) {
            Precision other = getPrecision(dtype.node().input(0));
            return other == Precision.SCALAR ? Precision.UNKNOWN : other;
        }
        return dtype.literal() instanceof Long code ? classify(ScalarTypes.dtype(code)) : Precision.UNKNOWN;
    }

    /** A half-precision mask must be widened with the scores, and a boolean one must not. */
    private boolean hasKnownMask(Node node) {
        Value mask = Operators.findArgument(node, "attn_mask");
        return mask == null || mask.isNone() || getPrecision(mask) != Precision.UNKNOWN;
    }

    private static boolean keepsLayout(Node cast) {
        return !(Operators.findArgument(cast, "memory_format") instanceof Value format) || format.isNone();
    }

    /** A list can't be converted back, so it must go only to operators that are in the region with it. */
    private static boolean canWidenResults(Node node) {
        return node.outputs().stream()
                .filter(output ->
                        output.kind() != TorchType.Kind.TENSOR && output.type().mayHoldTensors())
                .allMatch(list -> list.kind() == TorchType.Kind.LIST
                        && list.uses().stream()
                                .map(Value.Use::node)
                                .allMatch(
                                        user -> LIST_READERS.contains(user.kind()) && !Operators.hasOutArgument(user)));
    }

    private Precision getPrecision(Value value) {
        return precisions.getOrDefault(value, Precision.UNKNOWN);
    }

    private Precision readPrecision(Value constant) {
        try (Handle tensor = constant.kind() == TorchType.Kind.TENSOR ? constant.constant() : null) {
            if (tensor == null || !tensor.isStrided()) {
                return Precision.UNKNOWN;
            }
            DType dtype = tensor.dtype();
            boolean givesWay = dtype != null && dtype != half && dtype.isFloatingPoint();
            return givesWay && tensor.shape().isEmpty() ? Precision.SCALAR : classify(dtype);
        }
    }

    private Precision classify(@Nullable DType dtype) {
        return switch (dtype) {
            case FLOAT32 -> Precision.FLOAT32;
            case BOOL, UINT8, INT8, INT16, INT32, INT64 -> Precision.INTEGRAL;
            case null, default -> dtype == half ? Precision.HALF : Precision.UNKNOWN;
        };
    }
}
