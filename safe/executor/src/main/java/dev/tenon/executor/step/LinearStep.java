package dev.tenon.executor.step;

import static dev.tenon.executor.kernel.TileKernel.PANEL_COLUMNS;

import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.TileKernel;
import dev.tenon.executor.kernel.TileKernel.Segment;
import java.util.BitSet;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The product of the live rows of a matrix and a packed weight, in float32. */
sealed class LinearStep extends RowStep permits Int8LinearStep, PairedLinearStep {
    final PanelLayout layout;
    final OutputStage outputStage;
    private final long weights;

    LinearStep(Node node, PanelLayout layout, long weights, OutputStage outputStage) {
        super(node);
        this.layout = layout;
        this.weights = weights;
        this.outputStage = outputStage;
    }

    static LinearStep create(Node node, Operator.Linear linear, WeightStore store) {
        View weight = node.input(1);
        int columnCount = weight.size(0);
        if (linear.precision() == Operator.Precision.INT8) {
            return new Int8LinearStep(node, Int8Weights.quantize(weight, store));
        }
        PanelLayout layout = new PanelLayout(weight.size(1), columnCount);
        OutputStage outputStage = new OutputStage(node, columnCount);
        return linear.precision() == Operator.Precision.PAIRED
                ? new PairedLinearStep(node, PairedWeights.prepare(weight, store), outputStage)
                : new LinearStep(node, layout, pack(weight, store), outputStage);
    }

    /** Returns the address of the panels of the weight {@code [columns, depth]}. */
    static long pack(View weight, WeightStore store) {
        return PanelLayout.pack(weight.reshape(weight.size(0), 1, 1, weight.size(1)), 1, store);
    }

    @Override
    public void run(Frame frame) {
        multiply(frame, TileKernel.PRODUCT, frame.locate(input), input.byteStride(0));
    }

    /** Computes the output from the rows at {@code source}, which are {@code sourceStride} bytes apart. */
    final void multiply(Frame frame, TileKernel kernel, long source, long sourceStride) {
        BitSet live = frame.findLiveRows(node.output(), columnCount);
        int[] rows = live == null ? null : live.stream().toArray();
        int rowCount = rows == null ? input.size(0) : rows.length;
        if (rowCount == 0) {
            return;
        }
        int blockCount = Math.ceilDiv(rowCount, Blocking.getMaxBlockRows(layout.depth(), columnCount));
        int tileRows = kernel.getTileRows();
        long tileCount = Math.ceilDiv(rowCount, tileRows);
        PanelLayout.Operands operands = new PanelLayout.Operands(weights, source, frame.locate(node.output()));
        Blocking.of(rowCount, blockCount, layout, 1, frame.threadCount())
                .run(frame, (thread, index, startPanel, endPanel) -> {
                    int start = (int) (tileCount * index / blockCount * tileRows);
                    int end = (int) Math.min(rowCount, tileCount * (index + 1) / blockCount * tileRows);
                    Block block = new Block(rows, start, end - start, startPanel, endPanel);
                    multiplyBlock(frame, thread, kernel, operands, sourceStride, block);
                    for (int i = 0; i < block.rowCount; ) {
                        int row = block.getRow(i);
                        int count = Math.min(block.rowCount - i, (live == null ? end : live.nextClearBit(row)) - row);
                        finishBlock(
                                frame,
                                thread.arguments(),
                                row,
                                count,
                                startPanel * PANEL_COLUMNS,
                                layout.countColumns(startPanel, endPanel));
                        i += count;
                    }
                });
    }

    /** One task: {@code rowCount} of the live {@code rows}, which are null for all, by a range of panels. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Block(int @Nullable [] rows, int start, int rowCount, int startPanel, int endPanel) {
        int getRow(int index) {
            return rows == null ? start + index : rows[start + index];
        }
    }

    void multiplyBlock(
            Frame frame,
            ThreadState thread,
            TileKernel kernel,
            PanelLayout.Operands operands,
            long sourceStride,
            Block block) {
        KernelArguments arguments = thread.arguments();
        for (int i = 0; i < block.rowCount; i++) {
            long row = block.getRow(i);
            arguments.setTableRow(i, row * sourceStride, row * columnCount * Float.BYTES);
        }
        TileKernel.setScratch(arguments, thread.scratch());
        List<Segment> segments = layout.createSegments(0, block.rowCount, true);
        layout.multiply(arguments, kernel, segments, operands, block.startPanel, block.endPanel);
    }

    void finishBlock(Frame frame, KernelArguments arguments, int row, int rowCount, int column, int blockColumns) {
        outputStage.applyInPlace(frame, arguments, row, rowCount, column, blockColumns);
    }
}
