package dev.tenon.tensorflow.internal.rewrite;

import dev.tenon.tensorflow.internal.flat.Editor;
import dev.tenon.tensorflow.internal.flat.Rewrite;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * Has a dense layer apply the GELU that follows it. Libraries order its factors and terms in many ways, so they are
 * multiplied out and compared by their coefficients.
 */
final class GeluFusion implements Rewrite {
    private static final double[] EXACT = {0, Math.sqrt(0.5), 0, 0};
    private static final double[] EXACT_COMPLEMENT = {0, -Math.sqrt(0.5), 0, 0};
    private static final double[] APPROXIMATE = {0, Math.sqrt(2 / Math.PI), 0, 0.044715 * Math.sqrt(2 / Math.PI)};
    private static final double TOLERANCE = 1e-6;
    private static final int MAX_DEPTH = 6;

    @Override
    public @Nullable Value apply(Value value, Editor editor) {
        if (!value.is("Mul")) {
            return null;
        }
        List<Value> factors = new ArrayList<>();
        if (factorise(value, factors, MAX_DEPTH) != 0.5 || factors.size() != 2) {
            return null;
        }
        for (int i = 0; i < 2; i++) {
            Value x = factors.get(i);
            String activation = activation(factors.get(1 - i), x);
            LayerOutput output =
                    activation == null ? null : LayerOutput.of(x, activation.equals("GeluExact") ? 2 : 5, editor);
            if (activation != null
                    && output != null
                    && output.layer().isAffine()
                    && output.layer().kind() == Layer.Kind.DENSE) {
                return output.replace(output.layer().withEnding(null, activation), editor);
            }
        }
        return null;
    }

    /** Collects the factors that vary, and returns the product of the rest. */
    private static double factorise(Value value, List<Value> factors, int depth) {
        if (value.is("Mul") && depth > 0) {
            return factorise(value.input(0), factors, depth - 1) * factorise(value.input(1), factors, depth - 1);
        }
        if (Double.isNaN(value.scalar())) {
            factors.add(value);
            return 1;
        }
        return value.scalar();
    }

    /** Which GELU {@code x / 2 * gate} is, if any. */
    private static @Nullable String activation(Value gate, Value x) {
        if (gate.is("Erfc")) {
            return isClose(polynomial(gate.input(0), x, MAX_DEPTH), EXACT_COMPLEMENT) ? "GeluExact" : null;
        }
        Value curve = gate.isSum() ? gate.operand("Erf", "Tanh") : null;
        Value one = curve == null ? null : gate.otherThan(curve);
        if (curve == null || one == null || one.scalar() != 1) {
            return null;
        }
        boolean exact = curve.is("Erf");
        boolean matches = isClose(polynomial(curve.input(0), x, MAX_DEPTH), exact ? EXACT : APPROXIMATE);
        return !matches ? null : exact ? "GeluExact" : "GeluApproximate";
    }

    /** The coefficients of {@code value} as a cubic in {@code x}; they are NaN if it is none. */
    private static double[] polynomial(Value value, Value x, int depth) {
        if (value.equals(x)) {
            return new double[] {0, 1, 0, 0};
        }
        if (depth == 0 || !(value.isSum() || value.is("Mul", "RealDiv", "Pow", "Neg", "Square"))) {
            return constant(value.scalar());
        }
        double[] left = polynomial(value.input(0), x, depth - 1);
        return switch (value.node().op()) {
            case "Neg" -> times(left, constant(-1));
            case "Square" -> times(left, left);
            case "RealDiv" -> times(left, constant(1 / value.input(1).scalar()));
            case "Pow" -> value.input(1).scalar() == 3 ? times(left, times(left, left)) : constant(Double.NaN);
            case "Mul" -> times(left, polynomial(value.input(1), x, depth - 1));
            default -> plus(left, polynomial(value.input(1), x, depth - 1));
        };
    }

    private static double[] constant(double value) {
        return new double[] {value, 0, 0, 0};
    }

    private static double[] plus(double[] a, double[] b) {
        return new double[] {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
    }

    private static double[] times(double[] a, double[] b) {
        double[] product = new double[a.length];
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < b.length; j++) {
                if (i + j < product.length) {
                    product[i + j] += a[i] * b[j];
                } else if (a[i] * b[j] != 0) {
                    return constant(Double.NaN);
                }
            }
        }
        return product;
    }

    private static boolean isClose(double[] actual, double[] expected) {
        boolean close = true;
        for (int i = 0; i < expected.length; i++) {
            close &= Math.abs(actual[i] - expected[i]) <= TOLERANCE * Math.abs(expected[i]);
        }
        return close;
    }
}
