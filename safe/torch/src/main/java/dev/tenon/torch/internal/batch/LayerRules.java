package dev.tenon.torch.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.Literal;
import dev.tenon.batch.AxisRules;
import dev.tenon.batch.CountRules;
import dev.tenon.batch.ProductRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.ShapeRules;
import dev.tenon.batch.TensorValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The rules for the layers of {@code torch.nn}, and for products. Weights are inputs that a rule leaves unread. */
final class LayerRules {
    private LayerRules() {}

    static void addTo(RuleTable<TorchOperands> rules) {
        rules.add("matmul mm bmm mv", in -> ProductRules.multiplyMatrices(in.self(), in.getTensor(1)));
        rules.add(
                "addmm baddbmm",
                in -> ShapeRules.broadcast(
                        List.of(in.self(), ProductRules.multiplyMatrices(in.getTensor(1), in.getTensor(2)))));
        rules.add(
                "linear",
                in -> ShapeRules.broadcast(
                        List.of(ProductRules.contract("...k,nk->...n", in.getRange(0, 2)), in.get("bias"))));
        rules.add(
                "einsum",
                in -> ProductRules.contract(in.getString("equation"), PythonRules.getItems(in.get("tensors"))));
        rules.add(
                "embedding",
                in -> ProductRules.gather(in.self(), in.get("indices").asTensor(), 0, 0));
        rules.add("scaled_dot_product_attention", LayerRules::attend);
        rules.addWithOutputs("_native_multi_head_attention", in -> {
            require(in.self().batchAxis() == 0
                    && in.getRange(1, 3).stream()
                            .allMatch(other -> other.asTensor().batchAxis() == 0
                                    && other.asTensor()
                                            .getSize(0)
                                            .equals(in.self().getSize(0)))
                    && in.self().outerSize() == 1);
            requireAttentionMask(in);
            return List.of(in.self(), new AbstractValue.Mixed("aten::_native_multi_head_attention"));
        });
        rules.add("_transformer_encoder_layer_fwd", in -> {
            requireAttentionMask(in);
            return AxisRules.mixFrom(in.self(), 1);
        });
        rules.addWithOutputs("lstm.input gru.input rnn_tanh.input rnn_relu.input", LayerRules::recur);
        // With a fixed output scale. The dynamic variants take theirs from the whole batch.
        rules.add(
                "quantized::linear quantized::linear_relu", in -> AxisRules.resize(in.self(), -1, TensorValue.UNKNOWN));
        rules.add("quantized::conv2d quantized::conv2d_relu pixel_shuffle pixel_unshuffle", in -> {
            TensorValue result = in.self();
            for (int axis = -3; axis < 0; axis++) {
                result = AxisRules.resize(result, axis, TensorValue.UNKNOWN);
            }
            return result;
        });
        rules.add("quantized::add quantized::add_relu quantized::mul", in -> ShapeRules.broadcast(in.getAll()));
        rules.add(
                "im2col",
                in -> AxisRules.resize(
                        AxisRules.resize(AxisRules.removeAxis(in.self(), -1), -1, TensorValue.UNKNOWN),
                        -2,
                        TensorValue.UNKNOWN));
        addNormalizations(rules);
        for (int rank = 1; rank <= 3; rank++) {
            addSpatialLayers(rules, rank);
        }
        rules.add(
                "convolution _convolution _convolution_mode",
                in -> convolve(in, in.getTensor(1).rank() - 2, in.isTrue("transposed")));
        rules.add(
                "upsample_nearest1d upsample_nearest2d upsample_nearest3d _upsample_nearest_exact2d upsample_linear1d upsample_bilinear2d upsample_bicubic2d upsample_trilinear3d _upsample_bilinear2d_aa _upsample_bicubic2d_aa",
                in -> resizeSpatially(in, in.self().rank() - 2));
    }

    private static void addNormalizations(RuleTable<TorchOperands> rules) {
        rules.addWithOutputs(
                "layer_norm rms_norm native_layer_norm",
                in -> withStatistics(
                        in,
                        AxisRules.mixFrom(in.self(), -in.get("normalized_shape").asLongs().length)));
        rules.addWithOutputs("batch_norm native_batch_norm _native_batch_norm_legit_no_training", in -> {
            require(!in.isTrue("training") || in.self().isShared());
            return withStatistics(in, AxisRules.mixAlong(in.self(), 1));
        });
        rules.add("group_norm instance_norm", in -> AxisRules.mixFrom(in.self(), 1));
        rules.add("prelu", in -> AxisRules.mixAlong(in.self(), 1));
    }

    /** The other outputs are for gradients. */
    private static List<AbstractValue> withStatistics(TorchOperands in, TensorValue result) {
        List<AbstractValue> outputs =
                new ArrayList<>(Collections.nCopies(in.outputCount, new AbstractValue.Mixed("an auxiliary output")));
        outputs.set(0, result);
        return outputs;
    }

    private static void addSpatialLayers(RuleTable<TorchOperands> rules, int rank) {
        String suffix = rank + "d ";
        rules.add("conv" + suffix, in -> convolve(in, rank, false));
        rules.add("conv_transpose" + suffix, in -> convolve(in, rank, true));
        rules.addWithOutputs(
                "avg_pool" + suffix + "max_pool" + suffix + "max_pool" + rank + "d_with_indices",
                in -> Collections.nCopies(in.outputCount, pool(in, rank)));
        rules.addWithOutputs(
                "adaptive_avg_pool" + suffix + "_adaptive_avg_pool" + suffix + "adaptive_max_pool" + suffix,
                in -> Collections.nCopies(in.outputCount, resizeSpatially(in, rank)));
    }

    private static TensorValue convolve(TorchOperands in, int rank, boolean isTransposed) {
        TensorValue weight = in.getTensor(1);
        require(weight.isShared() && weight.rank() == rank + 2);
        AbstractValue channelCount =
                isTransposed ? CountRules.multiply(weight.getSize(1), in.get("groups")) : weight.getSize(0);
        TensorValue result = AxisRules.resize(in.self(), -1 - rank, channelCount);
        for (int i = 0; i < rank; i++) {
            long extent = (weight.shape()[2 + i] - 1) * in.getItem("dilation", i) + 1;
            long padding = in.get("padding") instanceof Literal(String mode)
                    ? (mode.equals("same") ? extent - 1 : 0)
                    : 2 * in.getItem("padding", i);
            long stride = in.getItem("stride", i);
            result = isTransposed
                    ? AxisRules.resize(
                            result,
                            i - rank,
                            extent < 0
                                    ? TensorValue.SCALAR
                                    : CountRules.add(
                                            CountRules.multiply(result.getSize(i - rank), Count.of(stride)),
                                            Count.of(extent - stride - padding + in.getItem("output_padding", i))))
                    : AxisRules.slideWindow(result, i - rank, extent, stride, padding);
        }
        return result;
    }

    private static TensorValue pool(TorchOperands in, int rank) {
        TensorValue result = in.self();
        for (int i = 0; i < rank; i++) {
            long size = in.getItem("kernel_size", i);
            long stride = in.get("stride").asList().isEmpty() ? size : in.getItem("stride", i);
            long extent = in.has("dilation") ? (size - 1) * in.getItem("dilation", i) + 1 : size;
            long padding = in.getItem("padding", i);
            // In ceiling mode the last window may be partial, but must start before the trailing padding.
            long overhang = in.isTrue("ceil_mode") ? Math.min(stride - 1, extent - padding - 1) : 0;
            result = AxisRules.slideWindow(result, i - rank, extent, stride, 2 * padding + overhang);
        }
        return result;
    }

    private static TensorValue resizeSpatially(TorchOperands in, int rank) {
        List<AbstractValue> sizes =
                in.isGiven("output_size") ? in.get("output_size").asList() : List.of(TensorValue.SCALAR);
        TensorValue result = in.self();
        for (int i = 0; i < rank; i++) {
            result = AxisRules.resize(result, i - rank, sizes.get(sizes.size() == 1 ? 0 : i));
        }
        return result;
    }

    private static TensorValue attend(TorchOperands in) {
        UnaryOperator<TensorValue> ungroup = value -> in.isTrue("enable_gqa") ? AxisRules.resize(value, -3, 1) : value;
        TensorValue scores =
                ProductRules.contract("...qe,...ke->...qk", List.of(in.self(), ungroup.apply(in.getTensor(1))));
        scores = AxisRules.mixAlong(ShapeRules.broadcast(List.of(scores, in.get("attn_mask"))), -2, -1);
        return ProductRules.multiplyMatrices(scores, ungroup.apply(in.getTensor(2)));
    }

    /** A mask of type 0 is shared by all sequences; the other types have a row for each. */
    private static void requireAttentionMask(TorchOperands in) {
        if (in.isGiven("mask")) {
            TensorValue mask = in.get("mask").asTensor();
            require(
                    in.getLong("mask_type") == 0
                            ? mask.isShared()
                            : mask.batchAxis() == 0
                                    && mask.getSize(0).equals(in.self().getSize(0))
                                    && mask.outerSize() == in.self().outerSize());
        }
    }

    private static List<AbstractValue> recur(TorchOperands in) {
        boolean isBatchFirst = in.isTrue("batch_first");
        TensorValue input = AxisRules.mixAlong(isBatchFirst ? ShapeRules.transpose(in.self(), 0, 1) : in.self(), 0, 2);
        List<AbstractValue> states = in.get("hx").asList();
        require(!in.isTrue("train"));
        for (AbstractValue state : states) {
            require(AxisRules.reduce(state.asTensor(), new long[] {0, 2}, false)
                    .equals(AxisRules.reduce(input, new long[] {0, 2}, false)));
        }
        TensorValue output = AxisRules.resize(
                input,
                2,
                CountRules.multiply(
                        states.getFirst().asTensor().getSize(2), Count.of(in.isTrue("bidirectional") ? 2 : 1)));
        return Stream.concat(Stream.of(isBatchFirst ? ShapeRules.transpose(output, 0, 1) : output), states.stream())
                .toList();
    }
}
