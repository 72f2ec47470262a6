package dev.tenon.cli;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.IntFunction;

/**
 * How one output differs from the expected one.
 *
 * @param largest the largest absolute difference; infinite where there is no measure of it
 */
record Difference(boolean matches, double largest, String description) {
    /** Floats may differ by {@code atol + rtol * abs(expected)}; everything else must be equal. */
    static Difference between(Tensor actual, Tensor expected, double rtol, double atol) {
        // NumPy has no bfloat16, so Python saves it as float32.
        boolean widened = actual.dtype() == DType.BFLOAT16 && expected.dtype() == DType.FLOAT32;
        if ((actual.dtype() != expected.dtype() && !widened) || !Arrays.equals(actual.shape(), expected.shape())) {
            return mismatch("is " + Tensors.typeOf(actual) + ", expected " + Tensors.typeOf(expected));
        }
        DType dtype = actual.dtype();
        if (dtype.isFloatingPoint() || dtype.isComplex()) {
            return compareFloats(actual, expected, rtol, atol);
        }
        Tensor actualValues = actual.reshape(actual.size());
        Tensor expectedValues = expected.reshape(actual.size());
        Accumulator accumulator = new Accumulator();
        for (int i = 0; i < actualValues.size(); i++) {
            double difference = computeDifference(actualValues, expectedValues, i);
            accumulator.add(i, difference, difference == 0);
        }
        return accumulator.result(
                actual, i -> formatElement(actualValues, i) + ", expected " + formatElement(expectedValues, i));
    }

    static Difference mismatch(String description) {
        return new Difference(false, Double.POSITIVE_INFINITY, description);
    }

    static String format(double difference) {
        return difference == 0 ? "0" : String.format(Locale.ROOT, "%.3g", difference);
    }

    private static Difference compareFloats(Tensor actual, Tensor expected, double rtol, double atol) {
        double[] actualValues = actual.toDoubleArray();
        double[] expectedValues = expected.toDoubleArray();
        Accumulator accumulator = new Accumulator();
        for (int i = 0; i < actualValues.length; i++) {
            if (Double.isFinite(actualValues[i]) && Double.isFinite(expectedValues[i])) {
                double difference = Math.abs(actualValues[i] - expectedValues[i]);
                accumulator.add(i, difference, difference <= atol + rtol * Math.abs(expectedValues[i]));
            } else if (Double.compare(actualValues[i], expectedValues[i]) != 0) {
                accumulator.add(i, Double.POSITIVE_INFINITY, false);
            }
        }
        boolean wide = actual.dtype() == DType.FLOAT64 || actual.dtype() == DType.COMPLEX128;
        return accumulator.result(
                actual,
                i -> wide
                        ? actualValues[i] + ", expected " + expectedValues[i]
                        : (float) actualValues[i] + ", expected " + (float) expectedValues[i]);
    }

    private static double computeDifference(Tensor actualValues, Tensor expectedValues, int i) {
        if (actualValues.dtype() == DType.STRING) {
            return Arrays.equals(actualValues.getBytes(i), expectedValues.getBytes(i)) ? 0 : Double.POSITIVE_INFINITY;
        }
        if (actualValues.dtype() == DType.BOOL) {
            return actualValues.getBoolean(i) == expectedValues.getBoolean(i) ? 0 : 1;
        }
        return actualValues.getLong(i) == expectedValues.getLong(i)
                ? 0
                : new BigInteger(formatElement(actualValues, i))
                        .subtract(new BigInteger(formatElement(expectedValues, i)))
                        .abs()
                        .doubleValue();
    }

    /** One element as a tensor prints it. */
    private static String formatElement(Tensor flat, int i) {
        String text = flat.slice(i, i + 1L).toString();
        return text.substring(text.indexOf('{') + 1, text.length() - 1);
    }

    /** Keeps the worst value: the largest difference, among those past the tolerance if there are any. */
    private static final class Accumulator {
        private int failures;
        private int worst = -1;
        private double largest;

        void add(int index, double difference, boolean tolerated) {
            boolean firstFailure = !tolerated && failures++ == 0;
            if (firstFailure || (difference > largest && (!tolerated || failures == 0))) {
                worst = index;
                largest = difference;
            }
        }

        Difference result(Tensor tensor, IntFunction<String> values) {
            if (worst < 0) {
                return new Difference(true, 0, "identical");
            }
            int valuesPerElement = tensor.dtype().valuesPerElement();
            long[] index = tensor.shape();
            long rest = worst / valuesPerElement;
            for (int axis = index.length - 1; axis >= 0; axis--) {
                index[axis] = rest % tensor.dim(axis);
                rest /= tensor.dim(axis);
            }
            String count =
                    failures == 0 ? "" : failures + " of " + tensor.size() * valuesPerElement + " values differ; ";
            String size = Double.isInfinite(largest) ? "" : " " + format(largest);
            return new Difference(
                    failures == 0,
                    largest,
                    count + "worst" + size + " at " + Arrays.toString(index) + ": " + values.apply(worst));
        }
    }
}
