package dev.tenon.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.Outputs;
import dev.tenon.Tensor;
import java.util.List;
import java.util.Map;

/**
 * Floats match if {@code abs(actual - expected) <= atol + rtol * abs(expected)}, and NaN matches NaN. Names, dtypes,
 * shapes and all other values must be equal.
 */
public final class TensorAssertions {
    private TensorAssertions() {}

    public static void assertClose(Tensor actual, Tensor expected, double rtol, double atol) {
        assertClose("tensor", actual, expected, rtol, atol);
    }

    public static void assertClose(Outputs actual, Outputs expected, double rtol, double atol) {
        assertClose(actual, expected.asMap(), rtol, atol);
    }

    public static void assertClose(Outputs actual, Map<String, Tensor> expected, double rtol, double atol) {
        assertClose("call", actual.asMap(), expected, rtol, atol, List.of());
    }

    public static void assertClose(String label, Tensor actual, Tensor expected, double rtol, double atol) {
        assertSameType(label, actual, expected);
        if (!expected.dtype().isFloatingPoint() && !expected.dtype().isComplex()) {
            assertThat(actual).as("%s", label).isEqualTo(expected);
            return;
        }
        double[] got = actual.toDoubleArray();
        double[] wanted = expected.toDoubleArray();
        for (int i = 0; i < wanted.length; i++) {
            boolean close = Double.isFinite(wanted[i])
                    ? Math.abs(got[i] - wanted[i]) <= atol + rtol * Math.abs(wanted[i])
                    : Double.compare(got[i], wanted[i]) == 0;
            if (!close) {
                throw new AssertionError(label + ": value " + i + " is " + got[i] + ", but should be " + wanted[i]
                        + " (rtol " + rtol + ", atol " + atol + ")");
            }
        }
    }

    static void assertClose(
            String label,
            Map<String, Tensor> actual,
            Map<String, Tensor> expected,
            double rtol,
            double atol,
            List<String> random) {
        assertThat(actual.keySet()).as("outputs of %s", label).containsExactlyInAnyOrderElementsOf(expected.keySet());
        Outputs outputs = Outputs.of(actual);
        expected.forEach((name, wanted) -> {
            if (random.contains(name)) {
                assertSameType(label + ", " + name, outputs.get(name), wanted);
            } else {
                assertClose(label + ", " + name, outputs.get(name), wanted, rtol, atol);
            }
        });
    }

    private static void assertSameType(String label, Tensor actual, Tensor expected) {
        assertThat(actual.dtype()).as("dtype of %s", label).isEqualTo(expected.dtype());
        assertThat(actual.shape()).as("shape of %s", label).isEqualTo(expected.shape());
    }
}
