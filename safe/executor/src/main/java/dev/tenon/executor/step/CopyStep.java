package dev.tenon.executor.step;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.kernel.CopyKernel;
import dev.tenon.executor.kernel.CopyKernel.Matrix;
import java.util.ArrayList;
import java.util.List;

/** Copies strided views into one buffer: a change of layout, a concatenation or a padding. */
final class CopyStep extends Step {
    private final CopyKernel kernel;
    private final List<StridedLoop> parts = new ArrayList<>();

    CopyStep(Node node, Operator.Copy copy) {
        super(node);
        kernel = CopyKernel.forElementBytes(node.output().dtype().byteSize());
        for (int i = 0; i < copy.targets().size(); i++) {
            View target = copy.targets().get(i);
            int[] order = target.findMemoryOrder();
            parts.add(new StridedLoop(List.of(node.input(i).permute(order), target.permute(order)), false));
        }
    }

    @Override
    public void run(Frame frame) {
        for (StridedLoop part : parts) {
            double elementCycles = part.getColumnStride(0) == Float.BYTES ? 0.4 : 2;
            part.run(frame, null, elementCycles, (thread, addresses, rowCount, columnCount) -> {
                Matrix source = new Matrix(addresses[0], part.getRowStride(0), part.getColumnStride(0));
                Matrix target = new Matrix(addresses[1], part.getRowStride(1), part.getColumnStride(1));
                kernel.copy(thread.arguments(), source, target, rowCount, columnCount);
            });
        }
    }
}
