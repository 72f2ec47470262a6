package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;

/**
 * Replaces the ten ops of a layer norm over the last axis with oneDNN's one. Keras writes it as
 * {@code x * scale + (beta - mean * scale)}, with {@code scale = rsqrt(variance + epsilon) * gamma}.
 */
final class LayerNorm implements Rewrite {
    static final String OP = "_MklLayerNorm";

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        if (!value.isSum()
                || value.dtype() != DataType.DT_FLOAT
                || !value.input(0).is("Mul")
                || !value.input(0).input(1).is("Mul")) {
            return null;
        }
        Value x = value.input(0).input(0);
        Value scale = value.input(0).input(1);
        Value deviation = scale.input(0);
        if (!deviation.is("Rsqrt") || !deviation.input(0).isSum()) {
            return null;
        }
        Value variance = deviation.input(0).input(0);
        double epsilon = deviation.input(0).input(1).scalar();
        if (!isMeanOfRows(variance) || !variance.input(0).is("SquaredDifference") || !(epsilon >= Float.MIN_NORMAL)) {
            return null;
        }
        Value mean = variance.input(0).otherThan(x);
        if (mean == null || !isMeanOfRows(mean) || !mean.input(0).equals(x)) {
            return null;
        }
        Value gamma = vector(scale.input(1), x, editor);
        Value beta = vector(offset(value.input(1), mean, scale), x, editor);
        if (gamma == null || beta == null || x.shape().rank() < 2 || x.shape().rank() > 3) {
            return null;
        }
        return editor.op(OP, Map.of("epsilon", Attrs.ofFloat((float) epsilon)), List.of(x, gamma, beta));
    }

    private static boolean isMeanOfRows(Value value) {
        return value.is("Mean")
                && value.attr("keep_dims").getB()
                && (value.input(1).hasInts(-1)
                        || value.input(1).hasInts(value.shape().rank() - 1));
    }

    /** The {@code beta} of {@code beta - mean * scale} or of {@code -mean * scale + beta}. */
    private static @Nullable Value offset(Value shift, Value mean, Value scale) {
        if (shift.is("Sub") && shift.input(1).is("Mul")) {
            return mean.equals(shift.input(1).otherThan(scale)) ? shift.input(0) : null;
        }
        Value negated =
                shift.isSum() && shift.input(0).is("Mul") ? shift.input(0).otherThan(scale) : null;
        return negated != null && negated.is("Neg") && negated.input(0).equals(mean) ? shift.input(1) : null;
    }

    private static @Nullable Value vector(@Nullable Value constant, Value x, Editor editor) {
        long width = x.shape().dim(-1);
        return constant != null
                        && constant.magnitudes().isFinite()
                        && width > 1
                        && constant.shape().size() == width
                        && constant.shape().dim(-1) == width
                        && constant.shape().rank() <= x.shape().rank()
                ? editor.reshape(constant, Shape.of(width))
                : null;
    }
}
