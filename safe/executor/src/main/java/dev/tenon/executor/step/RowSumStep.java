package dev.tenon.executor.step;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.kernel.RowKernel;
import java.util.List;

/** Sums each row. */
final class RowSumStep extends RowStep {
    static final RowKernel SUM =
            RowKernel.of(List.of(new RowKernel.Output(new Expression.Input(0), RowKernel.Reduction.SUM)), 1, 0);

    RowSumStep(Node node) {
        super(node);
    }

    @Override
    public void run(Frame frame) {
        forLiveRows(frame, 0.2, Integer.MAX_VALUE, (thread, start, end) -> {
            thread.arguments()
                    .setOperand(0, locateInput(frame, start), input.byteStride(0))
                    .setOperand(1, frame.locate(node.output()) + (long) start * Float.BYTES, Float.BYTES);
            SUM.call(thread.arguments(), end - start, input.size(1));
        });
    }
}
