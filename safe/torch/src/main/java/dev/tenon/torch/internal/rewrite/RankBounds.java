package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.OperatorTrait;
import dev.tenon.torch.internal.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A lower bound on the rank of each tensor, and of the tensors in each list, in every call that succeeds. */
final class RankBounds {
    /** No result has a lower rank than the first argument. */
    private static final Set<String> PRESERVING = Operators.parse("""
            conv1d conv2d conv3d _convolution_mode conv_transpose1d conv_transpose2d batch_norm
            _native_batch_norm_legit_no_training group_norm native_group_norm instance_norm layer_norm native_layer_norm
            rms_norm max_pool1d max_pool2d max_pool2d_with_indices avg_pool1d avg_pool2d adaptive_avg_pool1d
            adaptive_avg_pool2d _adaptive_avg_pool2d adaptive_max_pool1d adaptive_max_pool2d upsample_nearest1d
            upsample_nearest2d upsample_linear1d upsample_bilinear2d upsample_bicubic2d _upsample_bilinear2d_aa
            __interpolate pad constant_pad_nd reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d
            pixel_shuffle pixel_unshuffle channel_shuffle hardswish leaky_relu prelu glu softmax _softmax log_softmax
            dropout feature_dropout transpose movedim slice narrow flip roll index_select contiguous to _to_copy type_as
            detach alias cat concat concatenate chunk split split_with_sizes
            """);

    /** The second argument has an item for each axis of the result. */
    private static final Set<String> SHAPED =
            Operators.parse("view _unsafe_view reshape permute expand repeat new_zeros new_ones new_full new_empty");

    private static final Set<String> LOWERING_IN_PLACE =
            Operators.parse("squeeze_ resize_ resize_as_ as_strided_ set_ set_data");

    private final Map<Value, Integer> bounds = new HashMap<>();

    RankBounds(FunctionGraph function) {
        List<Node> nodes = function.graph().nodes();
        if (nodes.stream().map(Node::kind).anyMatch(LOWERING_IN_PLACE::contains)) {
            return;
        }
        function.graph().block().inputs().forEach(input -> bounds.put(input, function.getMinimumRank(input)));
        for (Node node : nodes) {
            for (Value output : node.outputs()) {
                if (output.type().mayHoldTensors() && !node.inputs().isEmpty()) {
                    bounds.put(output, inferRank(node, output));
                }
            }
        }
    }

    int getMinimumRank(Value value) {
        // A list with several uses may be appended to.
        boolean stable = value.kind() != TorchType.Kind.LIST || value.uses().size() == 1;
        return stable ? bounds.getOrDefault(value, 0) : 0;
    }

    private int inferRank(Node node, Value output) {
        String name = Operators.getFunctionalName(node);
        int first = getMinimumRank(node.input(0));
        if (PRESERVING.contains(name)) {
            // The other results of a normalization are its statistics. A slice of a list is a list.
            return output.index() == 0 ? first : 0;
        }
        if (SHAPED.contains(name)) {
            return countItems(node.input(1));
        }
        return switch (name) {
            case "prim::ListUnpack", "aten::__getitem__" -> first;
            case "prim::ListConstruct" ->
                node.inputs().stream().mapToInt(this::getMinimumRank).min().orElse(0);
            case "aten::unsqueeze", "aten::embedding", "aten::stack" ->
                getMinimumRank(node.input(name.equals("aten::embedding") ? 1 : 0)) + 1;
            case "aten::convolution", "aten::_convolution" -> Math.max(first, getConstantRank(node.input(1)));
            case "aten::linear" -> first - (getConstantRank(node.input(1)) == 2 ? 0 : 1);
            case "aten::select" -> first - 1;
            case "aten::squeeze" ->
                node.inputs().size() == 2 && node.input(1).kind() == TorchType.Kind.INT ? first - 1 : 0;
            case "aten::flatten" -> node.input(1).literal() instanceof Long start ? start.intValue() + 1 : 0;
            case "aten::mean", "aten::sum", "aten::amax" ->
                node.inputs().size() > 2 && Boolean.TRUE.equals(node.input(2).literal()) ? first : 0;
            case "aten::max", "aten::min", "aten::where" -> 0;
            default ->
                OperatorTrait.POINTWISE.appliesTo(name) && output.kind() == TorchType.Kind.TENSOR
                        ? node.inputs().stream()
                                .mapToInt(this::getMinimumRank)
                                .max()
                                .orElse(0)
                        : 0;
        };
    }

    private static int getConstantRank(Value weight) {
        try (Handle constant = weight.constant()) {
            return constant != null && constant.isTensor() && constant.isStrided()
                    ? constant.shape().size()
                    : 0;
        }
    }

    private static int countItems(Value list) {
        if (list.literal() instanceof List<?> items) {
            return items.size();
        }
        return list.node().is("prim::ListConstruct") && list.uses().size() == 1
                ? list.node().inputs().size()
                : 0;
    }
}
