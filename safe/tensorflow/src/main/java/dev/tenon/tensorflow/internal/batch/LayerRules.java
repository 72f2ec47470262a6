package dev.tenon.tensorflow.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Mixed;
import dev.tenon.batch.AxisRules;
import dev.tenon.batch.CountRules;
import dev.tenon.batch.ProductRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.TensorValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The rules for products, convolutions, pooling and normalization. Weights are inputs that a rule leaves unread. */
final class LayerRules {
    private LayerRules() {}

    static void addTo(RuleTable<NodeOperands> rules) {
        rules.add("MatMul", in -> multiply(in, "transpose_a", "transpose_b"));
        rules.add("BatchMatMul BatchMatMulV2 BatchMatMulV3", in -> multiply(in, "adj_x", "adj_y"));
        rules.add("Einsum XlaEinsum", in -> ProductRules.contract(in.getString("equation"), in.getAll()));
        rules.add("BiasAdd LRN", in -> AxisRules.mixAlong(in.first(), getChannelAxis(in)));
        rules.addWithOutputs("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", in -> {
            require(!in.isTrue("is_training"));
            List<AbstractValue> outputs =
                    new ArrayList<>(Collections.nCopies(in.outputCount, new Mixed("FusedBatchNorm")));
            outputs.set(0, AxisRules.mixAlong(in.first(), getChannelAxis(in)));
            return outputs;
        });
        rules.add("Conv2D Conv3D", in -> convolve(in, in.getTensor(1).getSize(-1)));
        rules.add(
                "DepthwiseConv2dNative",
                in -> convolve(
                        in,
                        CountRules.multiply(
                                in.getTensor(1).getSize(-2), in.getTensor(1).getSize(-1))));
        rules.add("Conv2DBackpropInput Conv3DBackpropInputV2", in -> {
            TensorValue result = TensorValue.filled(in.getVector(0));
            require(AxisRules.mixFrom(in.getTensor(2), 1).getSize(0).equals(result.getSize(0))
                    && in.getTensor(2).outerSize() == 1);
            return AxisRules.mixFrom(result, 1);
        });
        rules.add("MaxPool AvgPool MaxPool3D AvgPool3D", in -> {
            List<Long> sizes = in.getLongs("ksize");
            require(sizes.getFirst() == 1 && in.getLongs("strides").getFirst() == 1);
            TensorValue result = in.first();
            for (int axis = 1; axis < sizes.size(); axis++) {
                result = slideWindow(in, result, axis, sizes.get(axis));
            }
            return result;
        });
        rules.add("ResizeBilinear ResizeBicubic ResizeNearestNeighbor ResizeArea ScaleAndTranslate", in -> {
            List<AbstractValue> sizes = in.getVector(1);
            return AxisRules.resize(AxisRules.resize(in.first(), 1, sizes.get(0)), 2, sizes.get(1));
        });
        rules.add("DepthToSpace SpaceToDepth", in -> {
            TensorValue result = in.first();
            for (int axis = 1; axis < result.rank(); axis++) {
                result = AxisRules.resize(result, axis, TensorValue.UNKNOWN);
            }
            return result;
        });
        rules.add("SpaceToBatchND", in -> moveBlocks(in, true));
        rules.add("BatchToSpaceND", in -> moveBlocks(in, false));
    }

    private static TensorValue multiply(NodeOperands in, String transposesLeft, String transposesRight) {
        return ProductRules.contract(
                (in.isTrue(transposesLeft) ? "...km" : "...mk") + (in.isTrue(transposesRight) ? ",...nk" : ",...kn")
                        + "->...mn",
                in.getAll());
    }

    private static int getChannelAxis(NodeOperands in) {
        return in.getString("data_format").startsWith("NC") ? 1 : -1;
    }

    private static TensorValue convolve(NodeOperands in, AbstractValue channelCount) {
        TensorValue filter = in.getTensor(1);
        require(filter.isShared());
        TensorValue result = AxisRules.resize(in.first(), getChannelAxis(in), channelCount);
        for (int i = 0; i < filter.rank() - 2; i++) {
            int axis = i + (getChannelAxis(in) == 1 ? 2 : 1);
            result = slideWindow(
                    in,
                    result,
                    axis,
                    (filter.shape()[i] - 1) * in.getLongs("dilations").get(axis) + 1);
        }
        return result;
    }

    private static TensorValue slideWindow(NodeOperands in, TensorValue input, int axis, long extent) {
        long padding = switch (in.getString("padding")) {
            case "SAME" -> extent - 1;
            case "EXPLICIT" ->
                in.getLongs("explicit_paddings").get(2 * axis)
                        + in.getLongs("explicit_paddings").get(2 * axis + 1);
            default -> 0;
        };
        return AxisRules.slideWindow(input, axis, extent, in.getLongs("strides").get(axis), padding);
    }

    /** Dilated convolutions move each block's offset in front of the batch axis, and back. */
    private static TensorValue moveBlocks(NodeOperands in, boolean isToBatch) {
        long[] blocks = in.get(1).asLongs();
        long blockCount = Arrays.stream(blocks).reduce(1, Math::multiplyExact);
        TensorValue result = AxisRules.mixFrom(in.first(), 1);
        require(!result.isShared() && (isToBatch || result.outerSize() % blockCount == 0));
        for (int axis = 1; axis <= blocks.length; axis++) {
            result = AxisRules.resize(result, axis, TensorValue.UNKNOWN);
        }
        long[] shape = result.shape().clone();
        shape[0] = isToBatch ? shape[0] * blockCount : shape[0] / blockCount;
        return new TensorValue(shape, 0, isToBatch ? result.outerSize() * blockCount : result.outerSize() / blockCount);
    }
}
