package dev.tenon.executor.step;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.memory.Memory;

/** Copies the slices of a table that indices select. It checks every index, also in rows that no later step needs. */
final class GatherStep extends Step {
    GatherStep(Node node) {
        super(node);
    }

    @Override
    public void run(Frame frame) {
        View table = node.input(0);
        View indices = node.input(1);
        int indexCount = indices.elementCount();
        long sliceBytes = (long) table.size(2) * table.dtype().byteSize();
        long source = frame.locate(table);
        long positions = frame.locate(indices);
        long target = frame.locate(node.output());
        frame.forRanges(table.size(0) * indexCount, null, 30 + sliceBytes / 8, Integer.MAX_VALUE, (_, start, end) -> {
            for (int i = start; i < end; i++) {
                long index = Memory.getInteger(indices.dtype(), positions + i % indexCount * indices.byteStride(0));
                if (index < 0 || index >= table.size(1)) {
                    throw new RejectedInputException(
                            "index " + index + " is outside an axis of " + table.size(1), true, null);
                }
                Memory.copy(
                        source + i / indexCount * table.byteStride(0) + index * sliceBytes,
                        target + i * sliceBytes,
                        sliceBytes);
            }
        });
    }
}
