package dev.tenon.executor.step;

import static dev.tenon.executor.expression.Operation.ADD;
import static dev.tenon.executor.expression.Operation.DIVIDE;
import static dev.tenon.executor.expression.Operation.MULTIPLY;
import static dev.tenon.executor.expression.Operation.SQRT;
import static dev.tenon.executor.expression.Operation.SUBTRACT;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Expression.Input;
import dev.tenon.executor.expression.Expression.Literal;
import dev.tenon.executor.expression.Expression.Parameter;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.RowKernel;
import dev.tenon.executor.kernel.RowKernel.Output;
import dev.tenon.executor.kernel.RowKernel.Reduction;
import java.util.List;

/**
 * Layer normalization, in three passes over a block of rows. The mean is taken of the differences from each row's
 * first element, so that a large common offset loses no precision.
 */
final class NormalizeStep extends RowStep {
    private static final int MAX_ROWS = 64;
    private static final int BLOCK_FLOATS = 4096;

    private static final Expression DIFFERENCE = SUBTRACT.of(new Input(0), new Input(1));
    private static final Expression QUOTIENT = DIVIDE.of(new Input(0), new Parameter(0));
    private static final RowKernel SUM = RowKernel.of(List.of(new Output(DIFFERENCE, Reduction.SUM)), 2, 0b10);
    private static final RowKernel MEAN = RowKernel.map(ADD.of(QUOTIENT, new Input(1)), 2, 0b11);
    private static final RowKernel SUM_OF_SQUARES =
            RowKernel.of(List.of(new Output(MULTIPLY.of(DIFFERENCE, DIFFERENCE), Reduction.SUM)), 2, 0b10);
    private static final RowKernel INVERSE_DEVIATION =
            RowKernel.map(DIVIDE.of(new Literal(1), SQRT.of(ADD.of(QUOTIENT, new Parameter(1)))), 1, 0);

    private final float epsilon;
    private final OutputStage outputStage;

    NormalizeStep(Node node, Operator.Normalize normalize) {
        super(node);
        epsilon = normalize.epsilon();
        outputStage = new OutputStage(node, columnCount, MULTIPLY.of(DIFFERENCE, new Input(2)), 3, 0b110);
    }

    @Override
    public void run(Frame frame) {
        forLiveRows(frame, 0.6, Integer.MAX_VALUE, (thread, start, end) -> {
            int blockRows = Math.clamp(BLOCK_FLOATS / columnCount, 1, MAX_ROWS);
            for (int row = start; row < end; row += blockRows) {
                normalizeBlock(frame, thread, row, Math.min(blockRows, end - row));
            }
        });
    }

    private void normalizeBlock(Frame frame, ThreadState thread, int row, int rowCount) {
        KernelArguments arguments = thread.arguments();
        long rows = locateInput(frame, row);
        long stride = input.byteStride(0);
        long means = thread.scratch();
        long scales = means + MAX_ROWS * Float.BYTES;
        arguments.setParameter(0, columnCount);
        arguments.setParameter(1, epsilon);
        arguments.setOperand(0, rows, stride).setOperand(1, rows, stride).setOperand(2, means, Float.BYTES);
        SUM.call(arguments, rowCount, columnCount);
        MEAN.call(arguments.setOperand(0, means, Float.BYTES), rowCount, 1);
        arguments.setOperand(0, rows, stride).setOperand(1, means, Float.BYTES).setOperand(2, scales, Float.BYTES);
        SUM_OF_SQUARES.call(arguments, rowCount, columnCount);
        INVERSE_DEVIATION.call(arguments.setOperand(0, scales, 0).setOperand(1, scales, 0), 1, rowCount);
        arguments.setOperand(0, rows, stride).setOperand(1, means, Float.BYTES);
        outputStage.apply(frame, arguments, row, rowCount, 0, columnCount);
    }

    @Override
    public long getScratchBytes() {
        return 2 * MAX_ROWS * Float.BYTES;
    }
}
