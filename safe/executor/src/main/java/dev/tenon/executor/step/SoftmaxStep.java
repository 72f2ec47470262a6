package dev.tenon.executor.step;

import static dev.tenon.executor.expression.Operation.DIVIDE;
import static dev.tenon.executor.expression.Operation.EXP;
import static dev.tenon.executor.expression.Operation.SUBTRACT;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Expression.Input;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.RowKernel;
import dev.tenon.executor.kernel.RowKernel.Output;
import dev.tenon.executor.kernel.RowKernel.Reduction;
import java.util.List;

/** The softmax of each row, in three passes over a block of rows. */
final class SoftmaxStep extends RowStep {
    private static final int MAX_ROWS = 64;

    private static final Expression POWER = EXP.of(SUBTRACT.of(new Input(0), new Input(1)));
    private static final RowKernel MAXIMUM = RowKernel.of(List.of(new Output(new Input(0), Reduction.MAX)), 1, 0);
    private static final RowKernel EXPONENTIATE =
            RowKernel.of(List.of(new Output(POWER, Reduction.NONE), new Output(POWER, Reduction.SUM)), 2, 0b10);

    private final OutputStage outputStage;

    SoftmaxStep(Node node) {
        super(node);
        outputStage = new OutputStage(node, columnCount, DIVIDE.of(new Input(0), new Input(1)), 2, 0b10);
    }

    @Override
    public void run(Frame frame) {
        forLiveRows(frame, 2.5, MAX_ROWS, (thread, start, end) -> {
            KernelArguments arguments = thread.arguments();
            long sums = thread.scratch() + MAX_ROWS * Float.BYTES;
            arguments
                    .setOperand(0, locateInput(frame, start), input.byteStride(0))
                    .setOperand(1, thread.scratch(), Float.BYTES)
                    .setOperand(2, outputStage.locate(frame, start, 0), (long) columnCount * Float.BYTES)
                    .setOperand(3, sums, Float.BYTES);
            MAXIMUM.call(arguments, end - start, columnCount);
            EXPONENTIATE.call(arguments, end - start, columnCount);
            outputStage.applyInPlace(
                    frame, arguments.setOperand(1, sums, Float.BYTES), start, end - start, 0, columnCount);
        });
    }

    @Override
    public long getScratchBytes() {
        return 2 * MAX_ROWS * Float.BYTES;
    }
}
