package dev.tenon.torch.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import dev.tenon.torch.internal.ir.Builder;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;

/**
 * One of libtorch's fused attention operators, and its expansion into linear layers.
 *
 * @param node the operator, which names its arguments alike in both
 */
record FusedAttention(Node node, long width, long heads) {
    static final String LAYER = "aten::_transformer_encoder_layer_fwd";
    static final String ATTENTION = "aten::_native_multi_head_attention";
    /** The {@code mask_type} of a mask of shape (batch, keys). */
    private static final long PADDING_MASK = 1;

    static boolean isExpandable(Node node) {
        try (Handles scratch = new Handles()) {
            Handle weight = Weights.of(node.input("qkv_weight"), 2, scratch);
            if (weight == null || node.inputs().size() != (node.is(LAYER) ? 20 : 13)) {
                return false;
            }
        }
        return node.is(LAYER)
                ? node.input("use_gelu").isConstant()
                        && node.input("norm_first").isConstant()
                : node.input(0).equals(node.input(1))
                        && node.input(0).equals(node.input(2))
                        && !node.outputs().get(1).isUsed();
    }

    Value expand(Builder build, boolean mayBeNested) {
        Value input = node.input(0);
        return mayBeNested
                ? build.choose(
                        build.call("prim::is_nested", input), side -> padded(side, input), side -> dense(side, input))
                : dense(build, input);
    }

    private Value dense(Builder build, Value input) {
        Value wrongRank = build.call("aten::ne.int", build.call("aten::dim", input), 3L);
        build.when(wrongRank, then -> then.raise("attention takes a tensor of rank 3: batch, tokens and features"));
        return body(build, input, this::attendAsGiven);
    }

    /** {@code nn.TransformerEncoder} drops its padding by nesting. This puts it back, masked, and drops it again. */
    private Value padded(Builder build, Value nested) {
        Value input = build.call("aten::to_padded_tensor", nested, 0.0);
        Value lengths = build.call("aten::narrow", build.call("aten::_nested_tensor_size", nested), 1L, 0L, 1L);
        Value positions = build.call("aten::arange", build.call("aten::size.int", input, 1L));
        Value real = build.call("aten::lt.Tensor", positions, lengths);
        Value output = body(build, input, (side, parts) -> attend(side, parts, perKey(side, real)));
        return build.call("aten::_nested_tensor_from_mask", output, real, false);
    }

    private interface Attend {
        Value build(Builder build, List<Value> queryKeyValue);
    }

    private Value body(Builder build, Value input, Attend attend) {
        if (node.is(ATTENTION)) {
            return attention(build, input, attend);
        }
        boolean normFirst = Boolean.TRUE.equals(node.input("norm_first").literal());
        String activation = Boolean.TRUE.equals(node.input("use_gelu").literal()) ? "aten::gelu" : "aten::relu";
        Value attended = attention(build, normFirst ? norm(build, input, 1) : input, attend);
        Value middle = build.call("aten::add.Tensor", attended, input);
        middle = normFirst ? middle : norm(build, middle, 1);
        Value hidden = linear(build, normFirst ? norm(build, middle, 2) : middle, "ffn_%s_1");
        Value output =
                build.call("aten::add.Tensor", linear(build, build.call(activation, hidden), "ffn_%s_2"), middle);
        return normFirst ? output : norm(build, output, 2);
    }

    private Value attention(Builder build, Value input, Attend attend) {
        Value split = build.call(
                "aten::unflatten.int", linear(build, input, "qkv_%s"), -1L, List.of(3L, heads, width / heads));
        Value parts = build.call("aten::unbind.int", build.call("aten::permute", split, List.of(2L, 0L, 3L, 1L, 4L)));
        Value mixed = build.call("aten::transpose.int", attend.build(build, build.unpack(parts, 3)), 1L, 2L);
        return linear(build, build.call("aten::flatten.using_ints", mixed, 2L), "proj_%s");
    }

    private Value attendAsGiven(Builder build, List<Value> parts) {
        Value mask = node.input("mask");
        if (mask.isNone()) {
            return attend(build, parts, mask);
        }
        return build.choose(
                build.call("aten::__is__", mask, null), side -> attend(side, parts, side.constant(null)), side -> {
                    Value hidden = side.call("aten::to.dtype", side.present(mask), ScalarTypes.code(DType.BOOL));
                    Value visible = side.call("aten::logical_not", hidden);
                    Value shaped = side.choose(isPadding(side), keys -> perKey(keys, visible), other -> visible);
                    // A query that sees no key gives NaN in the original, and zeros in the operator that stands in for
                    // it.
                    Value blind = side.call("aten::logical_not", side.call("aten::any.dim", shaped, -1L, true));
                    return side.call("aten::masked_fill.Scalar", attend(side, parts, shaped), blind, Double.NaN);
                });
    }

    private Value isPadding(Builder build) {
        Value kind = node.input("mask_type");
        return kind.isNone()
                ? build.constant(false)
                : build.and(
                        build.call("aten::__isnot__", kind, null),
                        side -> side.call("aten::eq.int", side.present(kind), PADDING_MASK));
    }

    private static Value perKey(Builder build, Value mask) {
        return build.call("aten::unsqueeze", build.call("aten::unsqueeze", mask, 1L), 1L);
    }

    private static Value attend(Builder build, List<Value> parts, Value visible) {
        return build.call("aten::scaled_dot_product_attention", parts.get(0), parts.get(1), parts.get(2), visible);
    }

    private Value linear(Builder build, Value input, String names) {
        return build.call(
                "aten::linear", input, node.input(names.formatted("weight")), node.input(names.formatted("bias")));
    }

    private Value norm(Builder build, Value input, int which) {
        return build.call(
                "aten::layer_norm",
                input,
                List.of(width),
                node.input("norm_weight_" + which),
                node.input("norm_bias_" + which),
                node.input("eps"));
    }
}
