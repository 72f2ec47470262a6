package dev.tenon.executor.step;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.kernel.CopyKernel.Matrix;
import dev.tenon.executor.kernel.TileKernel;

/** Products of two computed matrices. Each task packs the columns that it multiplies by. */
final class BatchProductStep extends Step {
    private static final int BLOCK_ROWS = 192;
    private static final int BLOCK_COLUMNS = 4 * TileKernel.PANEL_COLUMNS;

    private final View left;
    private final View right;

    BatchProductStep(Node node) {
        super(node);
        left = node.input(0);
        right = node.input(1);
    }

    @Override
    public void run(Frame frame) {
        int rowCount = left.size(-2);
        int columnCount = right.size(-1);
        int rowBlocks = Math.ceilDiv(rowCount, BLOCK_ROWS);
        int columnBlocks = Math.ceilDiv(columnCount, BLOCK_COLUMNS);
        int matrixCount = node.output().elementCount() / (rowCount * columnCount);
        long cycles = node.countMultiplyAdds() / 12 + right.elementCount();
        frame.forEach(matrixCount * rowBlocks * columnBlocks, cycles, (thread, index) -> {
            int matrix = index / (rowBlocks * columnBlocks);
            int row = index / columnBlocks % rowBlocks * BLOCK_ROWS;
            int column = index % columnBlocks * BLOCK_COLUMNS;
            PanelLayout layout = new PanelLayout(left.size(-1), Math.min(BLOCK_COLUMNS, columnCount - column));
            long columns = locateMatrix(frame, right, matrix) + column * right.byteStride(-1);
            layout.packMatrix(
                    thread.arguments(),
                    new Matrix(columns, right.byteStride(-2), right.byteStride(-1)),
                    thread.scratch());
            long rows = locateMatrix(frame, left, matrix) + row * left.byteStride(-2);
            long output = frame.locate(node.output())
                    + (((long) matrix * rowCount + row) * columnCount + column) * Float.BYTES;
            layout.multiplyRows(
                    thread.arguments(),
                    new PanelLayout.Operands(thread.scratch(), rows, output),
                    Math.min(BLOCK_ROWS, rowCount - row),
                    left.byteStride(-2),
                    (long) columnCount * Float.BYTES,
                    false);
        });
    }

    @Override
    public long getScratchBytes() {
        return new PanelLayout(left.size(-1), Math.min(BLOCK_COLUMNS, right.size(-1))).getByteCount();
    }

    private static long locateMatrix(Frame frame, View matrices, int index) {
        long address = frame.locate(matrices);
        int rest = index;
        for (int axis = matrices.rank() - 3; axis >= 0; axis--) {
            address += rest % matrices.size(axis) * matrices.byteStride(axis);
            rest /= matrices.size(axis);
        }
        return address;
    }
}
