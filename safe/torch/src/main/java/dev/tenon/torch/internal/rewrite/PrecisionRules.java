package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.OperatorTrait;
import dev.tenon.torch.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The allowlists of operators that compute the same function in every floating-point dtype, by how they choose it. */
final class PrecisionRules {
    /** How the dtype of an operator's result follows from those of its operands. */
    enum Rule {
        /** A layer, which refuses operands of different dtypes. */
        UNIFORM,
        /** The promoted dtype of the operands. */
        PROMOTING,
        /** Integers or booleans. */
        INTEGRAL,
        /** The operand's values in another dtype. */
        CAST,
        /** No tensor, and nothing that depends on the dtype. */
        SHAPE_QUERY,
        UNKNOWN
    }

    private static final Set<String> UNIFORM = Operators.parse("""
            linear addmm mm bmm baddbmm matmul conv1d conv2d conv3d convolution _convolution conv_transpose1d
            conv_transpose2d layer_norm group_norm scaled_dot_product_attention _native_multi_head_attention
            _transformer_encoder_layer_fwd
            """);

    /** Their other tensor arguments are indices, masks or parameters, and don't take part in promotion. */
    private static final Set<String> FIRST_OPERAND_ONLY = Operators.parse("""
            view _unsafe_view reshape flatten unflatten permute transpose t movedim squeeze unsqueeze expand expand_as slice
            select narrow contiguous detach alias dropout repeat repeat_interleave flip roll pad constant_pad_nd tril triu
            index index_select gather embedding masked_fill cat concat stack einsum chunk split split_with_sizes unbind
            __getitem__ prim::ListUnpack softmax log_softmax mean amax max_pool1d max_pool2d avg_pool1d avg_pool2d
            adaptive_avg_pool1d adaptive_avg_pool2d upsample_nearest2d upsample_bilinear2d pixel_shuffle hardswish
            leaky_relu glu sum
            """);

    private static final Set<String> NORMS = Operators.parse("batch_norm _native_batch_norm_legit_no_training");

    private static final Set<String> INTEGRAL = Operators.parse("""
            eq ne lt le gt ge isnan isinf isfinite isneginf isposinf signbit logical_and logical_or logical_xor logical_not
            bitwise_and bitwise_or bitwise_xor bitwise_not __and__ __or__ any all argmax argmin
            """);

    /** Tagged as pointwise, but not a smooth function with one result of the promoted dtype. */
    private static final Set<String> IRREGULAR =
            Operators.parse("max min equal frexp float_power nextafter nan_to_num round floor ceil trunc frac rrelu");

    private static final Set<String> CASTS = Operators.parse("to _to_copy type_as");
    private static final Set<String> SHAPE_QUERIES = Operators.parse("size dim numel prim::device prim::is_nested");

    private PrecisionRules() {}

    static Rule getRule(Node node) {
        String name = Operators.getFunctionalName(node);
        boolean reinterprets = node.is("aten::view") && node.input(1).kind() != TorchType.Kind.LIST;
        if (reinterprets || Effects.isOpaque(node) || Operators.hasOutArgument(node)) {
            return Rule.UNKNOWN;
        }
        if (INTEGRAL.contains(name)) {
            return node.is(name) ? Rule.INTEGRAL : Rule.UNKNOWN;
        }
        if (UNIFORM.contains(name)
                || (NORMS.contains(name) && Effects.writes(node).isEmpty())) {
            return Rule.UNIFORM;
        }
        if (CASTS.contains(name)) {
            return Rule.CAST;
        }
        if (SHAPE_QUERIES.contains(name)) {
            return Rule.SHAPE_QUERY;
        }
        boolean pointwise = OperatorTrait.POINTWISE.appliesTo(name) && !IRREGULAR.contains(name);
        return pointwise || FIRST_OPERAND_ONLY.contains(name) || node.is("prim::ListConstruct")
                ? Rule.PROMOTING
                : Rule.UNKNOWN;
    }

    /** The inputs whose dtypes decide the result's. */
    static List<Value> getOperands(Node node) {
        String name = Operators.getFunctionalName(node);
        List<Value> inputs = node.inputs();
        int start = name.equals("aten::where") || name.equals("aten::einsum") ? 1 : 0;
        int end = FIRST_OPERAND_ONLY.contains(name) || CASTS.contains(name) ? start + 1 : inputs.size();
        List<Value> operands = new ArrayList<>();
        for (int i = start; i < end; i++) {
            if (inputs.get(i).type().mayHoldTensors() && !inputs.get(i).isNone() && !isMask(node, i)) {
                operands.add(inputs.get(i));
            }
        }
        return operands;
    }

    private static boolean isMask(Node node, int index) {
        return Effects.findSchema(node) instanceof Schema schema
                && (schema.indexOf("mask") == index || schema.indexOf("attn_mask") == index);
    }
}
