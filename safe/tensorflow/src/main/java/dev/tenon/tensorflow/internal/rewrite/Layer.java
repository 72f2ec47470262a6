package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;

/**
 * {@code activation(product(input, weights) + bias + residual)} in float32, with constant weights and bias. In a graph
 * it is one node of TensorFlow's own fused ops.
 *
 * @param geometry a convolution's strides, padding and dilations
 * @param activation as {@code fused_ops} names it, or empty
 */
record Layer(
        Kind kind,
        Value input,
        Value weights,
        Map<String, AttrValue> geometry,
        @Nullable Value bias,
        @Nullable Value residual,
        String activation) {

    private static final List<String> GEOMETRY = List.of("strides", "padding", "explicit_paddings", "dilations");

    /** The product, as a plain op, a fused op, and oneDNN's fused op. */
    enum Kind {
        DENSE("MatMul", "_FusedMatMul", "_MklNativeFusedMatMul"),
        CONVOLUTION("Conv2D", "_FusedConv2D", "_MklNativeFusedConv2D"),
        DEPTHWISE("DepthwiseConv2dNative", "_FusedDepthwiseConv2dNative", "_MklNativeFusedDepthwiseConv2dNative");

        final String plain;
        final String fused;
        final String oneDnn;

        Kind(String plain, String fused, String oneDnn) {
            this.plain = plain;
            this.fused = fused;
            this.oneDnn = oneDnn;
        }
    }

    /** Marks the fused nodes that are layers; a saved graph may have other uses of the same ops. */
    private static final String MARK = "_tenon_layer";

    static @Nullable Layer of(Value value) {
        for (Kind kind : Kind.values()) {
            if (value.is(kind.fused) && value.attr(MARK).getB()) {
                List<String> steps = value.attr("fused_ops").getList().getSList().stream()
                        .map(step -> step.toStringUtf8())
                        .toList();
                Value residual = steps.contains("Add") ? value.input(3) : null;
                String activation = steps.size() > (residual == null ? 1 : 2) ? steps.get(steps.size() - 1) : "";
                return new Layer(
                        kind, value.input(0), value.input(1), geometry(value), value.input(2), residual, activation);
            }
            if (value.is(kind.plain) && isSimple(value, kind)) {
                return new Layer(kind, value.input(0), value.input(1), geometry(value), null, null, "");
            }
        }
        return null;
    }

    /** Fused kernels check less than plain ones, so the input's rank and channels must be known to fit. */
    private static boolean isSimple(Value product, Kind kind) {
        Value input = product.input(0);
        Value weights = product.input(1);
        int rank = kind == Kind.DENSE ? 2 : 4;
        boolean laidOut = kind == Kind.DENSE
                ? !product.attr("transpose_a").getB()
                        && !product.attr("transpose_b").getB()
                : product.text("data_format").equals("NHWC") && hasPlainGeometry(product, kind);
        return laidOut
                && product.dtype() == DataType.DT_FLOAT
                && weights.isConstant()
                && weights.shape().size() > 0
                && weights.shape().rank() == rank
                && input.shape().rank() == rank
                && input.shape().dim(-1) == weights.shape().dim(-2)
                // Eigen multiplies the padding by the weights and oneDNN skips it, which differs for infinity and NaN.
                && (kind == Kind.DENSE || weights.magnitudes().isFinite());
    }

    /** Whether the plain and the fused kernels accept the same strides and dilations, and mean the same by them. */
    private static boolean hasPlainGeometry(Value convolution, Kind kind) {
        List<Long> strides = convolution.attr("strides").getList().getIList();
        List<Long> dilations = convolution.attr("dilations").getList().getIList();
        boolean spatialOnly = Stream.of(strides, dilations)
                .allMatch(steps -> steps.size() == 4 && steps.getFirst() == 1 && steps.getLast() == 1);
        return spatialOnly
                && (kind == Kind.CONVOLUTION
                        || (strides.get(1).equals(strides.get(2))
                                && dilations.stream().allMatch(dilation -> dilation == 1)
                                && !convolution.text("padding").equals("EXPLICIT")));
    }

    private static Map<String, AttrValue> geometry(Value product) {
        Map<String, AttrValue> geometry = new HashMap<>(product.node().attrs());
        geometry.keySet().retainAll(GEOMETRY);
        return geometry;
    }

    long channels() {
        return weights.shape().dim(-1)
                * (kind == Kind.DEPTHWISE ? weights.shape().dim(-2) : 1);
    }

    /** Whether nothing but a bias follows the product, so that a scale or a shift can still be folded in. */
    boolean isAffine() {
        return residual == null && activation.isEmpty();
    }

    Layer withParameters(Value newWeights, @Nullable Value newBias) {
        return new Layer(kind, input, newWeights, geometry, newBias, residual, activation);
    }

    Layer withInput(Value newInput, Map<String, AttrValue> newGeometry) {
        return new Layer(kind, newInput, weights, newGeometry, bias, residual, activation);
    }

    Layer withEnding(@Nullable Value newResidual, String newActivation) {
        return new Layer(kind, input, weights, geometry, bias, newResidual, newActivation);
    }

    /** The node that stands for this layer until kernels are chosen. */
    Value build(Editor editor) {
        return fused(editor, kind.fused, Map.of(MARK, Attrs.of(true)));
    }

    Value fused(Editor editor, String op, Map<String, AttrValue> extra) {
        List<String> steps = new ArrayList<>(List.of("BiasAdd"));
        List<Value> inputs = new ArrayList<>(List.of(input, weights, bias != null ? bias : zeros(editor)));
        if (residual != null) {
            steps.add("Add");
            inputs.add(residual);
        }
        if (!activation.isEmpty()) {
            steps.add(activation);
        }
        Map<String, AttrValue> attrs = new HashMap<>(geometry);
        attrs.putAll(extra);
        attrs.put("fused_ops", Attrs.strings(steps));
        attrs.put("num_args", Attrs.of(inputs.size() - 2));
        return editor.op(op, attrs, inputs);
    }

    private Value zeros(Editor editor) {
        return editor.cast(editor.constant(Tensor.zeros(DType.FLOAT32, channels())), weights.dtype());
    }
}
