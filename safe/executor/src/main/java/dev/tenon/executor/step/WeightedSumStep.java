package dev.tenon.executor.step;

import dev.tenon.executor.expression.Expression.Input;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.kernel.RowKernel;
import dev.tenon.executor.memory.Memory;
import java.util.BitSet;

/** The weighted sum of each sequence's rows, as in the mean pooling of a text encoder. */
final class WeightedSumStep extends Step {
    private static final RowKernel ACCUMULATE =
            RowKernel.map(Operation.ADD.of(Operation.MULTIPLY.of(new Input(0), new Input(1)), new Input(2)), 3, 0b10);

    private final boolean skipsZeros;
    private final View rows;
    private final View weights;

    WeightedSumStep(Node node, Operator.WeightedSum sum) {
        super(node);
        skipsZeros = sum.skipsZeros();
        rows = node.input(0);
        weights = node.input(1);
    }

    @Override
    public void run(Frame frame) {
        boolean skips = skipsZeros && frame.demand() != null;
        long rowBytes = (long) rows.size(2) * Float.BYTES;
        frame.forEach(rows.size(0), rows.elementCount() / 4, (thread, sequence) -> {
            long sum = frame.locate(node.output()) + sequence * rowBytes;
            Memory.clear(sum, rowBytes);
            thread.arguments().setOperand(2, sum, 0).setOperand(3, sum, 0);
            for (int row = 0; row < rows.size(1); row++) {
                long weight = frame.locate(weights) + getWeightOffset(sequence, row);
                if (!skips || Memory.getFloat(weight) != 0) {
                    long source = frame.locate(rows) + sequence * rows.byteStride(0) + row * rowBytes;
                    ACCUMULATE.call(
                            thread.arguments().setOperand(0, source, 0).setOperand(1, weight, 0), 1, rows.size(2));
                }
            }
        });
    }

    @Override
    public void propagateDemand(RowDemand demand) {
        if (!skipsZeros) {
            super.propagateDemand(demand);
            return;
        }
        int rowCount = weights.elementCount();
        BitSet live = new BitSet(rowCount);
        for (int i = 0; i < rowCount; i++) {
            live.set(
                    i,
                    Memory.getFloat(demand.locate(weights) + getWeightOffset(i / rows.size(1), i % rows.size(1))) != 0);
        }
        demand.require(rows.reshape(rowCount, rows.size(2)), live);
    }

    private long getWeightOffset(int sequence, int row) {
        return sequence * weights.byteStride(0) + row * weights.byteStride(1);
    }
}
