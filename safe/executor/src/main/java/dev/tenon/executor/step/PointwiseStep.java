package dev.tenon.executor.step;

import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.RowKernel;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Evaluates an expression for each element. */
final class PointwiseStep extends Step {
    /** Shorter rows are merged for speed, and none of them is then skipped. */
    private static final int MIN_SEPARATE_ROW_LENGTH = 32;

    private final List<Float> parameters;
    private final StridedLoop loop;
    private final RowKernel kernel;

    PointwiseStep(Node node, Operator.Pointwise pointwise) {
        super(node);
        parameters = pointwise.parameters();
        List<View> views = new ArrayList<>(node.inputs());
        views.add(node.output().view());
        loop = new StridedLoop(views, node.output().rowLength() >= MIN_SEPARATE_ROW_LENGTH);
        int broadcastMask = 0;
        for (int i = 0; i < node.inputs().size(); i++) {
            broadcastMask |= loop.getColumnStride(i) == 0 ? 1 << i : 0;
        }
        kernel = RowKernel.map(pointwise.expression(), node.inputs().size(), broadcastMask);
    }

    @Override
    public void run(Frame frame) {
        BitSet live = frame.findLiveRows(node.output(), loop.columnCount());
        loop.run(frame, live, 0.7, (thread, addresses, rowCount, columnCount) -> {
            KernelArguments arguments = thread.arguments();
            for (int i = 0; i < addresses.length; i++) {
                arguments.setOperand(i, addresses[i], loop.getRowStride(i));
            }
            for (int i = 0; i < parameters.size(); i++) {
                arguments.setParameter(i, parameters.get(i));
            }
            kernel.call(arguments, rowCount, columnCount);
        });
    }

    @Override
    public void propagateDemand(RowDemand demand) {
        Buffer output = node.output();
        BitSet live = demand.findRows(output, loop.columnCount());
        for (View input : node.inputs()) {
            View matrix = live == null
                    ? null
                    : input.tryReshape(output.elementCount() / loop.columnCount(), loop.columnCount());
            if (matrix == null) {
                demand.require(input);
            } else {
                demand.require(matrix, live);
            }
        }
    }
}
