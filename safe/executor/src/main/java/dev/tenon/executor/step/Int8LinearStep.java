package dev.tenon.executor.step;

import static dev.tenon.executor.expression.Operation.ADD;
import static dev.tenon.executor.expression.Operation.DIVIDE;
import static dev.tenon.executor.expression.Operation.MAXIMUM;
import static dev.tenon.executor.expression.Operation.MULTIPLY;
import static dev.tenon.executor.expression.Operation.MULTIPLY_ADD;
import static dev.tenon.executor.expression.Operation.NEGATE;
import static dev.tenon.executor.expression.Operation.PACK_BYTES;
import static dev.tenon.executor.expression.Operation.SUBTRACT;
import static dev.tenon.executor.step.Int8Weights.QUARTER_COUNT;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Expression.Input;
import dev.tenon.executor.expression.Expression.Literal;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.RowKernel;
import dev.tenon.executor.kernel.RowKernel.Output;
import dev.tenon.executor.kernel.RowKernel.Reduction;
import dev.tenon.executor.kernel.TileKernel;
import dev.tenon.executor.memory.Memory;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A linear layer in 8 bits. Each input row is quantized to its own range, as {@code scale * level - offset}, so no row
 * affects another. A row with NaN or infinity gives a row of NaN.
 */
final class Int8LinearStep extends LinearStep {
    private static final int MAX_ROWS = 16;

    /** Gives the negated minimum, the maximum, and a sum that is NaN unless the row is finite. */
    private static final RowKernel MEASURE = RowKernel.of(
            List.of(
                    new Output(NEGATE.of(new Input(0)), Reduction.MAX),
                    new Output(new Input(0), Reduction.MAX),
                    new Output(SUBTRACT.of(new Input(0), new Input(0)), Reduction.SUM)),
            1,
            0);

    private static final Expression SCALE = ADD.of(
            MAXIMUM.of(DIVIDE.of(ADD.of(new Input(0), new Input(1)), new Literal(255)), new Literal(Float.MIN_NORMAL)),
            new Input(2));
    private static final RowKernel COMPUTE_SCALES = RowKernel.of(
            List.of(new Output(SCALE, Reduction.NONE), new Output(DIVIDE.of(new Literal(1), SCALE), Reduction.NONE)),
            3,
            0);

    /** The inputs are the four quarters of a row, its offset and the inverse of its scale. */
    private static final RowKernel QUANTIZE = RowKernel.map(
            PACK_BYTES.of(IntStream.range(0, QUARTER_COUNT)
                    .mapToObj(i -> MULTIPLY.of(ADD.of(new Input(i), new Input(4)), new Input(5)))
                    .toArray(Expression[]::new)),
            6,
            0b110000);

    /** The inputs are the sum, the row's scale and offset, and the column's sum of levels and scale. */
    private static final Expression DEQUANTIZE = MULTIPLY.of(
            MULTIPLY_ADD.of(new Input(0), new Input(1), MULTIPLY.of(NEGATE.of(new Input(2)), new Input(3))),
            new Input(4));

    private final Int8Weights weights;
    /** The shared memory has the rows' scales, then their offsets, and then their levels. */
    private final long vectorBytes;

    private final long levelStride;

    Int8LinearStep(Node node, Int8Weights weights) {
        super(
                node,
                weights.layout(),
                weights.panels(),
                new OutputStage(node, weights.layout().columnCount(), DEQUANTIZE, 5, 0b110));
        this.weights = weights;
        vectorBytes = Memory.alignUp((long) input.size(0) * Float.BYTES, Memory.ALIGNMENT);
        levelStride = (long) layout.depth() * Integer.BYTES;
    }

    @Override
    public void run(Frame frame) {
        if (!frame.claimShared(describeRows(frame, levelStride))) {
            forLiveRows(frame, 0.5, Integer.MAX_VALUE, (thread, start, end) -> {
                int blockRows = Math.clamp(4096 / input.size(1), 1, MAX_ROWS);
                for (int row = start; row < end; row += blockRows) {
                    quantizeRows(frame, thread, row, Math.min(blockRows, end - row));
                }
            });
        }
        multiply(frame, TileKernel.INT8_PRODUCT, frame.shared() + 2 * vectorBytes, levelStride);
    }

    private void quantizeRows(Frame frame, ThreadState thread, int row, int rowCount) {
        KernelArguments arguments = thread.arguments();
        long source = locateInput(frame, row);
        long scales = frame.shared() + (long) row * Float.BYTES;
        long offsets = scales + vectorBytes;
        long maxima = thread.scratch();
        long checks = maxima + MAX_ROWS * Float.BYTES;
        long inverses = checks + MAX_ROWS * Float.BYTES;
        arguments.setOperand(0, source, input.byteStride(0)).setOperand(1, offsets, Float.BYTES);
        arguments.setOperand(2, maxima, Float.BYTES).setOperand(3, checks, Float.BYTES);
        MEASURE.call(arguments, rowCount, input.size(1));
        arguments.setOperand(0, offsets, 0).setOperand(1, maxima, 0).setOperand(2, checks, 0);
        COMPUTE_SCALES.call(arguments.setOperand(3, scales, 0).setOperand(4, inverses, 0), 1, rowCount);
        int quarterLength = input.size(1) / QUARTER_COUNT;
        for (int i = 0; i < QUARTER_COUNT; i++) {
            arguments.setOperand(i, source + (long) i * quarterLength * Float.BYTES, input.byteStride(0));
        }
        arguments.setOperand(4, offsets, Float.BYTES).setOperand(5, inverses, Float.BYTES);
        arguments.setOperand(6, frame.shared() + 2 * vectorBytes + row * levelStride, levelStride);
        QUANTIZE.call(arguments, rowCount, quarterLength);
    }

    @Override
    void finishBlock(Frame frame, KernelArguments arguments, int row, int rowCount, int column, int blockColumns) {
        long scales = frame.shared() + (long) row * Float.BYTES;
        arguments.setOperand(1, scales, Float.BYTES).setOperand(2, scales + vectorBytes, Float.BYTES);
        arguments.setOperand(3, weights.sums() + (long) column * Float.BYTES, 0);
        arguments.setOperand(4, weights.scales() + (long) column * Float.BYTES, 0);
        super.finishBlock(frame, arguments, row, rowCount, column, blockColumns);
    }

    @Override
    public long getScratchBytes() {
        return TileKernel.SCRATCH_BYTES;
    }

    @Override
    public long getSharedBytes() {
        return 2 * vectorBytes + input.size(0) * levelStride;
    }
}
