package dev.tenon;

import dev.tenon.Backend.Results;
import java.util.Arrays;
import org.jetbrains.annotations.NotNull;

/** How close a tensor must be to the expected one. Dtypes, shapes and all but floats must be equal. Immutable. */
public enum Tolerance {
    /** What summing in another order changes. */
    ROUNDING(1e-4, 1e-5),
    /** What computing in bfloat16 or int8 changes. */
    REDUCED_PRECISION(5e-2, 5e-2);

    private final double relative;
    /** A share of the tensor's largest value, since a sum near zero carries the rounding of its large terms. */
    private final double ofLargest;

    Tolerance(double relative, double ofLargest) {
        this.relative = relative;
        this.ofLargest = ofLargest;
    }

    /** Whether {@code actual} is within this tolerance of {@code expected}. */
    public boolean holds(@NotNull Tensor expected, @NotNull Tensor actual) {
        return measureError(expected, actual) <= 1;
    }

    /** The largest error of any value, as a multiple of its limit; infinite for a difference that no limit allows. */
    double measureError(Results expected, Results actual) {
        if (!expected.names().equals(actual.names())) {
            return Double.POSITIVE_INFINITY;
        }
        double error = 0;
        for (int i = 0; i < expected.values().length; i++) {
            error = Math.max(error, measureError(expected.values()[i], actual.values()[i]));
        }
        return error;
    }

    private double measureError(Tensor expected, Tensor actual) {
        if (expected.equals(actual)) {
            return 0;
        }
        if (expected.dtype() != actual.dtype()
                || !Arrays.equals(expected.shape(), actual.shape())
                || !(expected.dtype().isFloatingPoint() || expected.dtype().isComplex())) {
            return Double.POSITIVE_INFINITY;
        }
        double[] expectedValues = expected.toDoubleArray();
        double[] actualValues = actual.toDoubleArray();
        double slack = ofLargest
                * Arrays.stream(expectedValues)
                        .filter(Double::isFinite)
                        .map(Math::abs)
                        .max()
                        .orElse(0);
        double error = 0;
        for (int i = 0; i < expectedValues.length; i++) {
            if (actualValues[i] != expectedValues[i] && Double.compare(actualValues[i], expectedValues[i]) != 0) {
                double limit = slack + relative * Math.abs(expectedValues[i]);
                error = Math.max(error, Math.abs(actualValues[i] - expectedValues[i]) / limit);
            }
        }
        return Double.isNaN(error) ? Double.POSITIVE_INFINITY : error;
    }
}
