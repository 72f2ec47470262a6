package dev.tenon.executor.step;

import static dev.tenon.executor.expression.Operation.ABS;
import static dev.tenon.executor.expression.Operation.ADD;
import static dev.tenon.executor.expression.Operation.MULTIPLY_ADD;
import static dev.tenon.executor.kernel.TileKernel.PAIRED_PERIOD;
import static dev.tenon.executor.kernel.TileKernel.PANEL_COLUMNS;

import dev.tenon.executor.expression.Expression.Input;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.RowKernel;
import dev.tenon.executor.kernel.RowKernel.Output;
import dev.tenon.executor.kernel.RowKernel.Reduction;
import dev.tenon.executor.kernel.TileKernel;
import dev.tenon.executor.kernel.TileKernel.RowHeader;
import dev.tenon.executor.memory.Mapping;
import dev.tenon.executor.memory.Memory;
import java.util.Arrays;
import java.util.List;

/**
 * What {@link TileKernel#PAIRED_PRODUCT} needs beside a weight's plain panels. Its rounding error follows the norms of
 * an input row and a weight column, where a plain product's follows their elementwise products. So it applies only to
 * weights whose rows and columns all have similar norms, and whose columns are dense.
 *
 * @param magnitude the power of two nearest to the weights' root mean square, to which input rows are scaled; 0 if
 *     the weights are not eligible
 * @param surplus the address of each column's sum of {@code b0 * b1}
 * @param signs the address of two vectors of the depth's length: the sign of each {@code a[k] * a[k + 1]} in the surplus
 *     of even vectors, and in that of odd ones
 */
public record PairedWeights(PanelLayout layout, long panels, double magnitude, long surplus, long signs) {
    /** How far the root mean square of a row or a column may be from that of all weights. */
    private static final double MAX_SPREAD = 8;
    /** Of a column's mean magnitude to its root mean square. Normal values have 0.8, and 0.57 if half are pruned. */
    private static final double MIN_DENSITY = 0.4;
    /** Keeps the squares of the weights far from overflow and from denormal numbers. */
    private static final double MAX_MAGNITUDE = 1e10;

    private static final int PERIOD_FLOATS = PAIRED_PERIOD * PANEL_COLUMNS;

    /** Adds a weight's square to two sums, and its magnitude to a third. */
    private static final RowKernel ACCUMULATE = RowKernel.of(
            List.of(
                    new Output(MULTIPLY_ADD.of(new Input(0), new Input(0), new Input(1)), Reduction.NONE),
                    new Output(MULTIPLY_ADD.of(new Input(0), new Input(0), new Input(2)), Reduction.NONE),
                    new Output(ADD.of(ABS.of(new Input(0)), new Input(3)), Reduction.NONE)),
            4,
            0);

    /** Whether paired products round the weight {@code [columns, depth]} about as well as plain ones. */
    public static boolean isEligible(View weight, WeightStore store) {
        return weight.size(0) % PANEL_COLUMNS == 0
                && weight.size(1) % PAIRED_PERIOD == 0
                && prepare(weight, store).magnitude > 0;
    }

    static PairedWeights prepare(View weight, WeightStore store) {
        return store.computeIfAbsent(List.of(PairedWeights.class, weight), PairedWeights.class, () -> {
            PanelLayout layout = new PanelLayout(weight.size(1), weight.size(0));
            long panels = LinearStep.pack(weight, store);
            long signs = store.computeIfAbsent(
                    List.of(PairedWeights.class, layout.depth()), Long.class, () -> createSigns(layout.depth(), store));
            long surplus = store.allocate((long) layout.columnCount() * Float.BYTES);
            return new PairedWeights(layout, panels, measurePanels(layout, panels, surplus), surplus, signs);
        });
    }

    private static long createSigns(int depth, WeightStore store) {
        float[] signs = new float[2 * depth];
        for (int step = 0; step < depth; step += 2) {
            signs[step / 2 % 2 * depth + step] = step % PAIRED_PERIOD < PAIRED_PERIOD / 2 ? 1 : -1;
        }
        long address = store.allocate((long) signs.length * Float.BYTES);
        Memory.write(signs, address);
        return address;
    }

    /** Reads each panel from memory once, to fill {@code surplus} and to return the magnitude. */
    private static double measurePanels(PanelLayout layout, long panels, long surplus) {
        long periodBytes = (long) PERIOD_FLOATS * Float.BYTES;
        KernelArguments arguments = new KernelArguments(false);
        double[] columnSquares = new double[layout.columnCount()];
        float[] sums = new float[2 * PERIOD_FLOATS];
        try (Mapping columnSums = new Mapping(2 * periodBytes);
                Mapping rowSums = new Mapping(layout.getPanelBytes());
                Mapping zeros = new Mapping(Memory.ALIGNMENT + layout.getPanelBytes())) {
            long zeroRow = zeros.address() + Memory.ALIGNMENT;
            Memory.setFloat(zeroRow + RowHeader.FACTOR, 1);
            for (int panel = 0; panel < layout.getPanelCount(); panel++) {
                Memory.clear(columnSums.address(), 2 * periodBytes);
                arguments.setOperand(0, panels + panel * layout.getPanelBytes(), periodBytes);
                for (int first : new int[] {1, 4}) {
                    arguments.setOperand(first, rowSums.address(), periodBytes);
                    arguments.setOperand(first + 1, columnSums.address(), 0);
                    arguments.setOperand(first + 2, columnSums.address() + periodBytes, 0);
                }
                ACCUMULATE.call(arguments, layout.depth() / PAIRED_PERIOD, PERIOD_FLOATS);
                Memory.read(columnSums.address(), sums);
                for (int column = 0; column < PANEL_COLUMNS; column++) {
                    double squares = sumStrided(sums, column, PANEL_COLUMNS, PAIRED_PERIOD);
                    double magnitudes = sumStrided(sums, PERIOD_FLOATS + column, PANEL_COLUMNS, PAIRED_PERIOD);
                    if (!(magnitudes > MIN_DENSITY * Math.sqrt(squares * layout.depth()))) {
                        return 0;
                    }
                    columnSquares[panel * PANEL_COLUMNS + column] = squares / layout.depth();
                }
                // The product with a row of zeros is the surplus alone.
                arguments.setTableRow(0, 0, 0);
                TileKernel.setScratch(arguments, zeroRow);
                layout.multiply(
                        arguments,
                        TileKernel.PAIRED_PRODUCT,
                        layout.createSegments(0, 1, false),
                        new PanelLayout.Operands(panels, zeroRow, surplus),
                        panel,
                        panel + 1);
            }
            float[] rowParts = new float[layout.depth() * PANEL_COLUMNS];
            Memory.read(rowSums.address(), rowParts);
            double[] rowSquares = new double[layout.depth()];
            Arrays.setAll(
                    rowSquares,
                    row -> sumStrided(rowParts, row * PANEL_COLUMNS, 1, PANEL_COLUMNS) / layout.columnCount());
            double magnitude = Math.sqrt(Arrays.stream(columnSquares).sum() / layout.columnCount());
            boolean eligible = magnitude < MAX_MAGNITUDE
                    && magnitude > 1 / MAX_MAGNITUDE
                    && areNear(columnSquares, magnitude)
                    && areNear(rowSquares, magnitude);
            return eligible ? Math.scalb(1.0, Math.getExponent(Math.sqrt(2) * magnitude)) : 0;
        }
    }

    private static double sumStrided(float[] values, int start, int stride, int count) {
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[start + i * stride];
        }
        return sum;
    }

    private static boolean areNear(double[] meanSquares, double magnitude) {
        for (double meanSquare : meanSquares) {
            double ratio = Math.sqrt(meanSquare) / magnitude;
            if (!(ratio < MAX_SPREAD && ratio > 1 / MAX_SPREAD)) {
                return false;
            }
        }
        return true;
    }
}
