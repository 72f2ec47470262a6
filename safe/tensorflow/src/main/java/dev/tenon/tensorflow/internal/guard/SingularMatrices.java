package dev.tenon.tensorflow.internal.guard;

import static dev.tenon.tensorflow.internal.guard.KernelLimits.require;

import dev.tenon.DType;
import dev.tenon.Tensor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.DoubleStream;

/** Eigen's matrix logarithm takes square roots until a matrix nears the identity, which a singular one never does. */
final class SingularMatrices {
    /** Smaller matrices have a closed form. */
    private static final int MIN_ITERATED_SIZE = 3;

    private SingularMatrices() {}

    /** Throws {@link IllegalArgumentException} if one of a batch of complex matrices is singular or not finite. */
    static void requireNone(Tensor matrices) {
        int size = matrices.rank() < 2 ? 0 : (int) matrices.dim(matrices.rank() - 1);
        if (size < MIN_ITERATED_SIZE || matrices.dim(matrices.rank() - 2) != size) {
            return;
        }
        boolean isSingle = matrices.dtype() == DType.COMPLEX64;
        double[] parts = matrices.toDoubleArray();
        // The Schur decomposition squares the elements.
        double limit = Math.sqrt(isSingle ? Float.MAX_VALUE : Double.MAX_VALUE) / size;
        require(
                DoubleStream.of(parts).allMatch(part -> Math.abs(part) < limit),
                "each element must be less than " + (float) limit + " in magnitude, and not NaN");
        for (int start = 0; start < parts.length; start += 2 * size * size) {
            require(
                    !isSingular(toRealMatrix(parts, start, size), isSingle ? Math.ulp(1f) : Math.ulp(1d)),
                    "a singular matrix has no logarithm");
        }
    }

    /** {@code A + iB} is singular exactly if {@code [A -B; B A]} is. */
    private static double[][] toRealMatrix(double[] parts, int start, int size) {
        double[][] rows = new double[2 * size][2 * size];
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                int index = start + 2 * (row * size + column);
                rows[row][column] = parts[index];
                rows[size + row][size + column] = parts[index];
                rows[row][size + column] = -parts[index + 1];
                rows[size + row][column] = parts[index + 1];
            }
        }
        return rows;
    }

    /** Gaussian elimination, in which a difference that is all rounding error counts as zero. */
    private static boolean isSingular(double[][] rows, double epsilon) {
        for (int step = 0; step < rows.length; step++) {
            int column = step;
            Arrays.sort(rows, step, rows.length, Comparator.comparingDouble(row -> -Math.abs(row[column])));
            double[] pivot = rows[step];
            if (pivot[step] == 0) {
                return true;
            }
            for (int row = step + 1; row < rows.length; row++) {
                double factor = rows[row][step] / pivot[step];
                for (int i = step; i < rows.length; i++) {
                    double difference = rows[row][i] - factor * pivot[i];
                    rows[row][i] = Math.abs(difference) <= epsilon * Math.abs(rows[row][i]) ? 0 : difference;
                }
            }
        }
        return false;
    }
}
