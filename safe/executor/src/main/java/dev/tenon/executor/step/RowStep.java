package dev.tenon.executor.step;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.View;
import java.util.Arrays;
import java.util.BitSet;

/** A step that computes each row of its output from the same row of its first input, and so can skip rows. */
abstract class RowStep extends Step {
    final View input;
    final int columnCount;

    RowStep(Node node) {
        super(node);
        input = node.input(0);
        columnCount = node.output().elementCount() / input.size(0);
    }

    @Override
    public final void propagateDemand(RowDemand demand) {
        BitSet live = demand.findRows(node.output(), columnCount);
        demand.require(input, live);
        Node.Epilogue epilogue = node.epilogue();
        if (epilogue != null) {
            epilogue.operands().forEach(operand -> demand.require(operand, live));
        }
    }

    /** Runs {@code task} on the live rows, in blocks of at most {@code maxRowCount}. */
    final void forLiveRows(Frame frame, double elementCycles, int maxRowCount, Frame.RangeTask task) {
        long rowCycles = 20 + (long) (elementCycles * input.size(1));
        frame.forRanges(input.size(0), frame.findLiveRows(node.output(), columnCount), rowCycles, maxRowCount, task);
    }

    /** Identifies the live rows of the input in one {@code form}, for {@link Frame#claimShared}. */
    final Object describeRows(Frame frame, Object form) {
        return Arrays.asList(input, frame.findLiveRows(node.output(), columnCount), form);
    }

    final long locateInput(Frame frame, int row) {
        return frame.locate(input) + row * input.byteStride(0);
    }
}
