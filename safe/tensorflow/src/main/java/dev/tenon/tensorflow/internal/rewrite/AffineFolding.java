package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/**
 * Folds a constant scale or shift of a layer's channels, a batch norm for one, into its weights and bias. It applies
 * only where the new weights neither overflow nor underflow, so that infinity and NaN in an input have the same effect.
 */
final class AffineFolding implements Rewrite {
    /** Adding and subtracting a larger number rounds a value, and a model may do that on purpose. */
    private static final double MAX_BIAS = 0x1p16;

    /** Scaled terms can overflow where their sum would not. This keeps that as rare as it is for the order of a sum. */
    private static final double MAX_SCALE = 0x1p10;

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        boolean batchNorm = value.is("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
                && !value.attr("is_training").getB();
        boolean commutes = value.isSum() || value.is("Mul");
        if (!(batchNorm || commutes || value.is("BiasAdd", "Sub"))
                || value.text("data_format").startsWith("NC")) {
            return null;
        }
        int first = commutes && value.input(0).isConstant() ? 1 : 0;
        LayerOutput output = LayerOutput.of(value.input(first), 1, editor);
        if (output == null || !output.layer().isAffine()) {
            return null;
        }
        Layer layer = output.layer();
        Value constant = output.perChannel(value.input(1 - first), editor);
        if (constant == null
                || (layer.bias() != null && !(layer.bias().magnitudes().largest() <= MAX_BIAS))) {
            return null;
        }
        Layer changed;
        if (batchNorm) {
            changed = foldBatchNorm(layer, value, editor);
        } else if (value.is("Mul")) {
            changed = foldScale(layer, constant, editor);
        } else if (value.is("BiasAdd")
                && !value.input(1)
                        .shape()
                        .equals(Shape.of(value.input(0).shape().dim(-1)))) {
            // Unlike a sum, this op refuses a bias that it would have to broadcast.
            changed = null;
        } else {
            changed = foldShift(layer, value.is("Sub") ? editor.op("Neg", constant) : constant, editor);
        }
        return changed == null ? null : output.replace(changed, editor);
    }

    private static @Nullable Layer foldBatchNorm(Layer layer, Value norm, Editor editor) {
        List<float[]> parameters = new ArrayList<>();
        for (Value parameter : norm.inputs().subList(1, norm.inputs().size())) {
            if (!(parameter.node().leaf() instanceof Leaf.Small(Tensor tensor))
                    || !parameter.shape().equals(Shape.of(layer.channels()))) {
                return null;
            }
            parameters.add(tensor.toFloatArray());
        }
        float[] gamma = parameters.get(0);
        float[] beta = parameters.get(1);
        float[] mean = parameters.get(2);
        float[] variance = parameters.get(3);
        float epsilon = norm.attr("epsilon").getF();
        float[] scale = new float[gamma.length];
        float[] shift = new float[gamma.length];
        for (int i = 0; i < scale.length; i++) {
            scale[i] = gamma[i] / (float) Math.sqrt(variance[i] + epsilon);
            shift[i] = beta[i] - mean[i] * scale[i];
        }
        Value shifts = editor.constant(Tensor.of(shift));
        Layer scaled =
                shifts.magnitudes().isFinite() ? foldScale(layer, editor.constant(Tensor.of(scale)), editor) : null;
        return scaled == null ? null : foldShift(scaled, shifts, editor);
    }

    private static @Nullable Layer foldScale(Layer layer, Value scale, Editor editor) {
        Shape shape = layer.weights().shape();
        Value byChannel = layer.kind() == Layer.Kind.DEPTHWISE ? editor.reshape(scale, shape.range(2, 4)) : scale;
        Value weights = editor.op("Mul", layer.weights(), byChannel).shaped(shape);
        Value bias = layer.bias() == null
                ? null
                : editor.op("Mul", layer.bias(), scale).shaped(scale.shape());
        boolean isExact = Stream.of(scale, layer.weights(), weights)
                        .allMatch(factor -> factor.magnitudes().isNormal())
                && (bias == null || bias.magnitudes().isFinite())
                && getFoldedScale(weights) <= MAX_SCALE;
        return isExact ? layer.withParameters(weights, bias) : null;
    }

    private static double getFoldedScale(Value weights) {
        return weights.is("Mul")
                ? getFoldedScale(weights.input(0))
                        * weights.input(1).magnitudes().largest()
                : 1;
    }

    private static Layer foldShift(Layer layer, Value shift, Editor editor) {
        Value bias = layer.bias();
        Value sum = bias == null ? shift : editor.op("AddV2", bias, shift);
        return layer.withParameters(layer.weights(), sum.shaped(Shape.of(layer.channels())));
    }
}
