package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.OperatorTrait;
import dev.tenon.torch.internal.ir.Value;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** The allowlists of operators whose results don't depend on the strides of their inputs, and the strides they produce. */
final class LayoutRules {
    /** How an operator orders the axes of its result in memory. */
    enum ResultOrder {
        /** Row-major, for any inputs. */
        ROW_MAJOR,
        /** Row-major if all inputs are; new tensors are then contiguous. */
        FOLLOWS_INPUTS,
        UNKNOWN
    }

    private static final Set<String> QUERIES = Operators.parse("""
            size dim numel len sym_size sym_numel is_floating_point is_complex element_size format warn item Bool Int
            Float ScalarImplicit IntImplicit FloatImplicit is_nonzero allclose result_type __is__ __isnot__
            _local_scalar_dense _assert_async _assert_tensor_metadata
            prim::dtype prim::device prim::layout prim::shape prim::is_nested prim::is_cpu prim::is_cuda
            prim::is_quantized prim::is_sparse prim::requires_grad prim::tolist
            """);

    private static final Set<String> ROW_MAJOR = Operators.parse("""
            linear addmm mm bmm softmax _softmax log_softmax _log_softmax layer_norm native_layer_norm embedding
            index_select masked_select repeat sum mean new_zeros new_ones new_full new_empty
            tenon::nms tenon::roi_align tenon::roi_pool tenon::deform_conv2d _embedding_bag_forward_only
            """);

    /** Besides the operators that PyTorch tags as pointwise. */
    private static final Set<String> FOLLOWS_INPUTS = Operators.parse("""
            conv1d conv2d conv3d convolution _convolution _convolution_mode conv_transpose1d conv_transpose2d
            conv_transpose3d instance_norm rms_norm matmul baddbmm
            max_pool1d max_pool2d max_pool3d max_pool2d_with_indices max_pool3d_with_indices avg_pool1d avg_pool2d
            avg_pool3d adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d
            _adaptive_avg_pool3d adaptive_max_pool1d adaptive_max_pool2d upsample_linear1d upsample_bilinear2d
            upsample_bicubic2d upsample_trilinear3d
            pad constant_pad_nd reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d
            pixel_shuffle pixel_unshuffle channel_shuffle cat concat concatenate stack flip roll
            hardswish leaky_relu prelu glu log_sigmoid floor_divide multiply divide subtract absolute negative
            __and__ __or__ __xor__ __iand__ __ior__ copy fill zero _to_copy zeros_like ones_like full_like empty_like
            amax amin argmax argmin any all prod var std var_mean std_mean logsumexp cumsum
            slice select narrow squeeze unsqueeze expand expand_as broadcast_to broadcast_tensors split split_with_sizes
            chunk tensor_split unbind unflatten detach alias cpu type_as dropout feature_dropout
            """);

    private static final Set<String> REORDERING = Operators.parse("""
            permute transpose t movedim swapaxes numpy_T mT unfold diagonal meshgrid einsum index index_put gather
            scatter scatter_add take_along_dim slice_scatter select_scatter topk sort argsort nonzero _unique2 tril triu
            tile repeat_interleave im2col grid_sampler grid_sampler_2d scaled_dot_product_attention
            _native_multi_head_attention _transformer_encoder_layer_fwd lstm gru _shape_as_tensor
            """);

    private static final Set<String> REORDERING_IN_PLACE = Operators.parse("transpose_ t_ swapaxes_");

    /** Whether these return a view or a copy depends on the strides, which only a later write can reveal. */
    private static final Set<String> VIEW_OR_COPY =
            Operators.parse("view _unsafe_view view_as reshape reshape_as flatten ravel contiguous to");

    /** Their channels-last kernels differ from the row-major ones: in precision, or in the pixels that they pick. */
    private static final Set<String> SENSITIVE = Operators.parse("""
            group_norm native_group_norm batch_norm native_batch_norm upsample_nearest1d upsample_nearest2d
            _upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_bilinear2d_aa _upsample_bicubic2d_aa
            _native_batch_norm_legit_no_training upsample_nearest3d __interpolate norm linalg_vector_norm
            """);

    private static final Set<Long> ROW_MAJOR_OR_PRESERVED_FORMATS = Set.of(0L, 1L);

    private LayoutRules() {}

    /** Whether a node gives the same values, and the same aliases, for inputs with any strides. */
    static boolean acceptsAnyLayout(Node node, AliasAnalysis aliases) {
        if (Effects.isOpaque(node)) {
            return false;
        }
        String name = Operators.getFunctionalName(node);
        if (QUERIES.contains(name) || movesReferences(node)) {
            return true;
        }
        if (Operators.hasOutArgument(node) || REORDERING_IN_PLACE.contains(node.kind())) {
            return false;
        }
        if (VIEW_OR_COPY.contains(name)) {
            boolean reinterprets = node.is("aten::view") && node.input(1).kind() != TorchType.Kind.LIST;
            return !reinterprets && (ignoresStrides(node) || !aliases.isWrittenAfter(node.output(), node));
        }
        return switch (name) {
            case "aten::batch_norm", "aten::native_batch_norm" ->
                Boolean.FALSE.equals(node.input("training").literal()) && hasPositiveEpsilon(node);
            case "aten::_native_batch_norm_legit_no_training" -> hasPositiveEpsilon(node);
            case "aten::upsample_nearest1d", "aten::upsample_nearest2d", "aten::upsample_nearest3d" ->
                node.inputs().stream().skip(2).map(Value::literal).allMatch(LayoutRules::isIntegralOrNone);
            // Over several axes, the channels-last kernel sums long rows one element at a time.
            case "aten::norm", "aten::linalg_vector_norm" ->
                node.inputs().size() > 2 && node.input(2).literal() instanceof List<?> axes && axes.size() == 1;
            default ->
                ROW_MAJOR.contains(name)
                        || FOLLOWS_INPUTS.contains(name)
                        || REORDERING.contains(name)
                        || OperatorTrait.POINTWISE.appliesTo(name);
        };
    }

    static ResultOrder getResultOrder(Node node) {
        String name = Operators.getFunctionalName(node);
        if (Effects.isOpaque(node) || Operators.hasOutArgument(node)) {
            return ResultOrder.UNKNOWN;
        }
        if (movesReferences(node)) {
            return ResultOrder.FOLLOWS_INPUTS;
        }
        if (Operators.findArgument(node, "memory_format") instanceof Value format
                && !format.isNone()
                && !(format.literal() instanceof Long code && ROW_MAJOR_OR_PRESERVED_FORMATS.contains(code))) {
            return ResultOrder.UNKNOWN;
        }
        boolean copiesToRowMajor =
                node.is("aten::clone") && Long.valueOf(0).equals(node.input(1).literal());
        if (copiesToRowMajor || (ROW_MAJOR.contains(name) && node.is(name))) {
            return ResultOrder.ROW_MAJOR;
        }
        boolean follows = FOLLOWS_INPUTS.contains(name)
                || VIEW_OR_COPY.contains(name)
                || SENSITIVE.contains(name)
                || (OperatorTrait.POINTWISE.appliesTo(name) && !isNonzero(node))
                || isFactory(node);
        return follows ? ResultOrder.FOLLOWS_INPUTS : ResultOrder.UNKNOWN;
    }

    /** Whether a node only takes tensors out of containers, puts them in, or passes them on. */
    private static boolean movesReferences(Node node) {
        Schema schema = Effects.findSchema(node);
        return schema == null
                || (schema.arguments().stream().map(Argument::type).anyMatch(Effects::isGeneric)
                        && schema.arguments().stream()
                                .map(Argument::type)
                                .allMatch(type -> !type.mayHoldTensors() || Effects.isGeneric(type)));
    }

    /** A conversion that names no memory format copies only if the dtype or the device differs. */
    private static boolean ignoresStrides(Node node) {
        return node.is("aten::to")
                && !(Operators.findArgument(node, "memory_format") instanceof Value format && !format.isNone());
    }

    /** After a division by zero, one kernel gives infinity where the other gives NaN. */
    private static boolean hasPositiveEpsilon(Node norm) {
        return norm.input("eps").literal() instanceof Double epsilon && epsilon.floatValue() > 0;
    }

    private static boolean isNonzero(Node node) {
        return node.is("aten::where") && node.inputs().size() == 1;
    }

    /** Such as {@code zeros}, {@code arange} and {@code tensor}. */
    private static boolean isFactory(Node node) {
        return node.inputs().stream().noneMatch(input -> input.type().mayHoldTensors())
                && Operators.findArgument(node, "stride") == null
                && Operators.findArgument(node, "physical_layout") == null;
    }

    private static boolean isIntegralOrNone(@Nullable Object scale) {
        return switch (scale) {
            case null -> true;
            case Double factor -> factor == Math.rint(factor);
            case List<?> factors -> factors.stream().allMatch(LayoutRules::isIntegralOrNone);
            default -> false;
        };
    }
}
