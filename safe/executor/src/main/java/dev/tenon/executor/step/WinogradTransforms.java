package dev.tenon.executor.step;

import static dev.tenon.executor.expression.Operation.ADD;
import static dev.tenon.executor.expression.Operation.MULTIPLY;
import static dev.tenon.executor.expression.Operation.MULTIPLY_ADD;
import static dev.tenon.executor.expression.Operation.SUBTRACT;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.kernel.RowKernel;
import java.util.Arrays;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/**
 * The one-dimensional transforms of Winograd's algorithm for three taps, derived from its interpolation points by the
 * Toom-Cook construction. Each kernel has one operand for each input and output position.
 */
record WinogradTransforms(RowKernel input, RowKernel weight, RowKernel output) {
    static final int TAP_COUNT = 3;

    private static final WinogradTransforms TWO = derive(0, 1, -1);
    /** These points are exact in binary, and round less than the usual 1 and 2. */
    private static final WinogradTransforms FOUR = derive(0, 0.625, -0.625, 1.5, -1.5);

    /** For output tiles of 2 or 4. */
    static WinogradTransforms forTileSize(int tileSize) {
        return tileSize == 2 ? TWO : FOUR;
    }

    /** The point at infinity is implied, and comes last. */
    private static WinogradTransforms derive(double... points) {
        int size = points.length + 1;
        double[][] input = new double[size][];
        double[][] weight = new double[size][TAP_COUNT];
        double[][] output = new double[size - TAP_COUNT + 1][size];
        for (int i = 0; i < points.length; i++) {
            input[i] = expandRoots(points, i);
            double denominator = 0;
            for (int power = 0; power < size; power++) {
                denominator += input[i][power] * Math.pow(points[i], power);
            }
            for (int tap = 0; tap < TAP_COUNT; tap++) {
                weight[i][tap] = Math.pow(points[i], tap) / denominator;
            }
            for (int row = 0; row < output.length; row++) {
                output[row][i] = Math.pow(points[i], row);
            }
        }
        input[size - 1] = expandRoots(points, -1);
        weight[size - 1][TAP_COUNT - 1] = 1;
        output[output.length - 1][size - 1] = 1;
        return new WinogradTransforms(compile(input), compile(weight), compile(output));
    }

    /** The coefficients of the monic polynomial whose roots are the points other than {@code points[omitted]}. */
    private static double[] expandRoots(double[] points, int omitted) {
        double[] coefficients = new double[points.length + 1];
        coefficients[0] = 1;
        for (int i = 0; i < points.length; i++) {
            for (int power = points.length; power >= 0 && i != omitted; power--) {
                coefficients[power] = (power == 0 ? 0 : coefficients[power - 1]) - points[i] * coefficients[power];
            }
        }
        return coefficients;
    }

    private static RowKernel compile(double[][] matrix) {
        return RowKernel.of(
                Arrays.stream(matrix)
                        .map(row -> new RowKernel.Output(combine(row), RowKernel.Reduction.NONE))
                        .toList(),
                matrix[0].length,
                0);
    }

    /** The rows of opposite points differ only in the sign of their odd terms, so they share both partial sums. */
    private static Expression combine(double[] row) {
        double sign = row[1] < 0 ? -1 : 1;
        Expression even = sumTerms(row, 0, 1);
        Expression odd = sumTerms(row, 1, even == null ? 1 : sign);
        if (even != null && odd != null) {
            return (sign < 0 ? SUBTRACT : ADD).of(even, odd);
        }
        return Objects.requireNonNull(even != null ? even : odd);
    }

    private static @Nullable Expression sumTerms(double[] row, int parity, double sign) {
        Expression sum = null;
        for (int i = row.length - 1; i >= 0; i--) {
            float factor = (float) (sign * row[i]);
            Expression term = new Expression.Input(i);
            if (i % 2 == parity && factor != 0) {
                Expression literal = new Expression.Literal(factor);
                if (sum == null) {
                    sum = factor == 1 ? term : MULTIPLY.of(term, literal);
                } else {
                    sum = factor == 1 ? ADD.of(sum, term) : MULTIPLY_ADD.of(term, literal, sum);
                }
            }
        }
        return sum;
    }
}
