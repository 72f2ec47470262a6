package dev.tenon.executor.step;

import static dev.tenon.executor.expression.Operation.ABS;
import static dev.tenon.executor.expression.Operation.MULTIPLY;
import static dev.tenon.executor.kernel.TileKernel.PANEL_COLUMNS;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Expression.Input;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.RowKernel;
import dev.tenon.executor.kernel.RowKernel.Output;
import dev.tenon.executor.kernel.RowKernel.Reduction;
import dev.tenon.executor.kernel.TileKernel;
import dev.tenon.executor.kernel.TileKernel.RowHeader;
import dev.tenon.executor.kernel.TileKernel.Segment;
import dev.tenon.executor.memory.Memory;
import java.util.List;

/**
 * A linear layer on {@link TileKernel#PAIRED_PRODUCT}, which adds inputs to weights. So each input row is first scaled
 * to the weights' magnitude by a power of two. A row that is not finite, or whose norm a few values dominate, gets the
 * plain product. No row affects another.
 */
final class PairedLinearStep extends LinearStep {
    /** Of a row's root mean square to its mean magnitude. Normal values have 1.25. */
    private static final double MAX_SPARSITY = 8;
    /** Keeps the squares of the inputs far from overflow and from denormal numbers. */
    private static final double MAX_MAGNITUDE = 1e15;

    private static final int SQUARE_SUM = RowHeader.SURPLUS - Float.BYTES;
    private static final int MAGNITUDE_SUM = SQUARE_SUM - Float.BYTES;
    private static final int SCALE = MAGNITUDE_SUM - Float.BYTES;
    private static final int[] MEASURED = {RowHeader.SURPLUS, RowHeader.SURPLUS + Float.BYTES, SQUARE_SUM, MAGNITUDE_SUM
    };

    private static final Expression NEIGHBOR_PRODUCT = MULTIPLY.of(new Input(0), new Input(1));
    /** The inputs are the row, the row from its second element, and the two vectors of signs. */
    private static final RowKernel MEASURE = RowKernel.of(
            List.of(
                    new Output(MULTIPLY.of(NEIGHBOR_PRODUCT, new Input(2)), Reduction.SUM),
                    new Output(MULTIPLY.of(NEIGHBOR_PRODUCT, new Input(3)), Reduction.SUM),
                    new Output(MULTIPLY.of(new Input(1), new Input(1)), Reduction.SUM),
                    new Output(ABS.of(new Input(1)), Reduction.SUM)),
            4,
            0);

    private static final RowKernel RESCALE = RowKernel.map(NEIGHBOR_PRODUCT, 2, 0b10);

    private final PairedWeights weights;
    /** The shared memory has, for each row, a cache line that ends in its header, and then its scaled values. */
    private final long scaledStride;

    PairedLinearStep(Node node, PairedWeights weights, OutputStage outputStage) {
        super(node, weights.layout(), weights.panels(), outputStage);
        this.weights = weights;
        scaledStride = Memory.ALIGNMENT + Memory.alignUp((long) layout.depth() * Float.BYTES, Memory.ALIGNMENT);
    }

    @Override
    public void run(Frame frame) {
        int blockRows = Math.max(1, 4096 / layout.depth());
        if (!frame.claimShared(describeRows(frame, weights.magnitude()))) {
            forLiveRows(frame, 0.5, Integer.MAX_VALUE, (thread, start, end) -> {
                for (int row = start; row < end; row += blockRows) {
                    scaleRows(frame, thread.arguments(), row, Math.min(blockRows, end - row));
                }
            });
        }
        multiply(frame, TileKernel.PAIRED_PRODUCT, locateScaled(frame, 0), scaledStride);
    }

    private void scaleRows(Frame frame, KernelArguments arguments, int row, int rowCount) {
        long source = locateInput(frame, row);
        long target = locateScaled(frame, row);
        arguments.setOperand(0, source, input.byteStride(0)).setOperand(1, source + Float.BYTES, input.byteStride(0));
        arguments.setOperand(2, weights.signs(), 0);
        arguments.setOperand(3, weights.signs() + (long) layout.depth() * Float.BYTES, 0);
        for (int i = 0; i < MEASURED.length; i++) {
            arguments.setOperand(4 + i, target + MEASURED[i], scaledStride);
        }
        MEASURE.call(arguments, rowCount, layout.depth() - 1);
        for (int i = 0; i < rowCount; i++) {
            finishHeader(target + i * scaledStride, Memory.getFloat(source + i * input.byteStride(0)));
        }
        arguments.setOperand(1, target + SCALE, scaledStride).setOperand(2, target, scaledStride);
        RESCALE.call(arguments, rowCount, layout.depth());
    }

    /** A factor of 0 marks a row for the plain product. */
    private void finishHeader(long scaledRow, double firstValue) {
        double magnitude =
                Math.sqrt((Memory.getFloat(scaledRow + SQUARE_SUM) + firstValue * firstValue) / layout.depth());
        double mean = (Memory.getFloat(scaledRow + MAGNITUDE_SUM) + Math.abs(firstValue)) / layout.depth();
        boolean eligible = magnitude > 1 / MAX_MAGNITUDE && magnitude < Math.min(MAX_MAGNITUDE, MAX_SPARSITY * mean);
        int exponent = eligible ? Math.getExponent(Math.sqrt(2) * weights.magnitude() / magnitude) : 0;
        float scale = Math.scalb(1f, exponent);
        Memory.setFloat(scaledRow + SCALE, scale);
        Memory.setFloat(scaledRow + RowHeader.FACTOR, eligible ? 1 / scale : 0);
        for (long address = scaledRow + RowHeader.SURPLUS; address < scaledRow + RowHeader.FACTOR; ) {
            Memory.setFloat(address, Memory.getFloat(address) * scale * scale);
            address += Float.BYTES;
        }
    }

    /** The table has the paired rows first. The others follow them through each panel, while that is in the cache. */
    @Override
    void multiplyBlock(
            Frame frame,
            ThreadState thread,
            TileKernel kernel,
            PanelLayout.Operands operands,
            long sourceStride,
            Block block) {
        KernelArguments arguments = thread.arguments();
        int pairedCount = 0;
        int plainCount = 0;
        for (int i = 0; i < block.rowCount(); i++) {
            int row = block.getRow(i);
            boolean paired = Memory.getFloat(locateScaled(frame, row) + RowHeader.FACTOR) != 0;
            int index = paired ? pairedCount++ : block.rowCount() - ++plainCount;
            arguments.setTableRow(index, row * sourceStride, (long) row * columnCount * Float.BYTES);
        }
        List<Segment> paired = pairedCount == 0 ? List.of() : layout.createSegments(0, pairedCount, true);
        List<Segment> plain =
                plainCount == 0 ? List.of() : layout.createSegments(pairedCount, plainCount, pairedCount == 0);
        for (int panel = block.startPanel(); panel < block.endPanel(); panel++) {
            TileKernel.setScratch(arguments, weights.surplus() + (long) panel * PANEL_COLUMNS * Float.BYTES);
            layout.multiply(arguments, kernel, paired, operands, panel, panel + 1);
            layout.multiply(arguments, TileKernel.PRODUCT, plain, operands, panel, panel + 1);
        }
    }

    private long locateScaled(Frame frame, int row) {
        return frame.shared() + Memory.ALIGNMENT + row * scaledStride;
    }

    @Override
    public long getSharedBytes() {
        return input.size(0) * scaledStride;
    }
}
