package dev.tenon.executor.step;

import static dev.tenon.executor.kernel.TileKernel.PANEL_COLUMNS;

import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.CopyKernel;
import dev.tenon.executor.kernel.CopyKernel.Matrix;
import dev.tenon.executor.kernel.Cpu;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.TileKernel;
import dev.tenon.executor.kernel.TileKernel.Segment;
import dev.tenon.executor.kernel.TileKernel.Taps;
import java.util.List;

/**
 * The packed form of a product's right-hand matrix: panels of columns, each stored row by row, so that a {@link
 * TileKernel} reads it in sequence.
 *
 * @param depth the rows of the matrix
 */
record PanelLayout(int depth, int columnCount) {
    /** The most rows of a panel that one call sums, so that they stay in the second-level cache. */
    private static final int MAX_SEGMENT_DEPTH = (64 << 10) / (PANEL_COLUMNS * Float.BYTES);

    /** Up to this many bytes of panels stay in the first-level cache, and share one call. */
    private static final long MAX_JOINT_BYTES = 16 << 10;

    /** The key of a packed weight. */
    private record Packed(View weight, int groupCount) {}

    private enum Direction {
        PACK,
        UNPACK
    }

    /**
     * Packs {@code [columns, height, width, depth]} once for the model: for each group of columns, a layout whose rows
     * are in the order of the other three axes. Returns the address of the first.
     */
    static long pack(View weight, int groupCount, WeightStore store) {
        return store.derive(new Packed(weight, groupCount), Long.class, weight, () -> {
            PanelLayout layout = new PanelLayout(weight.elementCount() / weight.size(0), weight.size(0) / groupCount);
            long packed = store.allocate(groupCount * layout.getByteCount());
            // A later plan may ask for the magnitude, which would otherwise restore the weight.
            WeightMagnitudes.findLargest(weight.buffer(), store);
            layout.copyGroups(weight, packed, Direction.PACK, store);
            store.release(weight, () -> layout.copyGroups(weight, packed, Direction.UNPACK, store));
            return packed;
        });
    }

    private void copyGroups(View weight, long packed, Direction direction, WeightStore store) {
        store.forEach(weight, weight.size(0) / columnCount * getPanelCount(), (arguments, index) -> {
            View group = weight.slice(0, index / getPanelCount() * columnCount, columnCount, 1);
            copyTaps(arguments, group, index % getPanelCount(), packed + index * getPanelBytes(), direction);
        });
    }

    int getPanelCount() {
        return Math.ceilDiv(columnCount, PANEL_COLUMNS);
    }

    long getPanelBytes() {
        return depth * getRowBytes(0);
    }

    long getByteCount() {
        return getPanelCount() * getPanelBytes();
    }

    /** The columns in the panels from {@code start} up to {@code end}. */
    int countColumns(int start, int end) {
        return Math.min(columnCount, end * PANEL_COLUMNS) - start * PANEL_COLUMNS;
    }

    long getRowBytes(int panel) {
        return (long) Math.ceilDiv(countColumns(panel, panel + 1), Cpu.LANE_COUNT) * Cpu.VECTOR_BYTES;
    }

    /** Packs one panel of the weight {@code [columns, height, width, depth]} at {@code target}. */
    void packTaps(KernelArguments arguments, View weight, int panel, long target) {
        copyTaps(arguments, weight, panel, target, Direction.PACK);
    }

    private void copyTaps(KernelArguments arguments, View weight, int panel, long packed, Direction direction) {
        for (int tap = 0; tap < weight.size(1) * weight.size(2); tap++) {
            long offset = tap / weight.size(2) * weight.byteStride(1) + tap % weight.size(2) * weight.byteStride(2);
            Matrix source = new Matrix(weight.locate(0) + offset, weight.byteStride(3), weight.byteStride(0));
            copyRows(
                    arguments,
                    source,
                    weight.size(3),
                    panel,
                    packed + tap * getRowBytes(panel) * weight.size(3),
                    direction);
        }
    }

    /** Packs all of {@code source} at {@code target}. */
    void packMatrix(KernelArguments arguments, Matrix source, long target) {
        for (int panel = 0; panel < getPanelCount(); panel++) {
            copyRows(arguments, source, depth, panel, target + panel * getPanelBytes(), Direction.PACK);
        }
    }

    /** The segments of a plain product of {@code rowCount} rows of the table. Each prefetches the next. */
    List<Segment> createSegments(int firstRow, int rowCount, boolean prefetches) {
        int count = Math.ceilDiv(depth, MAX_SEGMENT_DEPTH);
        int length = Math.ceilDiv(depth, count * TileKernel.PAIRED_PERIOD) * TileKernel.PAIRED_PERIOD;
        Segment[] segments = new Segment[Math.ceilDiv(depth, length)];
        for (int i = 0; i < segments.length; i++) {
            int start = i * length;
            int size = Math.min(length, depth - start);
            int prefetchCount = prefetches && rowCount > TileKernel.TILE_ROWS ? length : 0;
            segments[i] = new Segment(
                    firstRow,
                    rowCount,
                    (long) start * Float.BYTES,
                    Taps.ONE,
                    Taps.ONE,
                    size,
                    start,
                    i > 0,
                    start + size,
                    prefetchCount);
        }
        return List.of(segments);
    }

    /** The addresses of one product: the panels, and what the offsets in the table are relative to. */
    record Operands(long weights, long input, long output) {}

    /** Runs {@code segments} on the panels from {@code start} up to {@code end}. */
    void multiply(
            KernelArguments arguments,
            TileKernel kernel,
            List<Segment> segments,
            Operands operands,
            int start,
            int end) {
        long panelBytes = getPanelBytes();
        int fullEnd = Math.min(end, columnCount / PANEL_COLUMNS);
        int jointCount = kernel.isProduct() ? (int) Math.max(1, MAX_JOINT_BYTES / panelBytes) : end;
        for (int panel = start; panel < end; ) {
            int count = Math.clamp(fullEnd - panel, 1, jointCount);
            TileKernel.setPanels(
                    arguments,
                    operands.weights + panel * panelBytes,
                    count,
                    panelBytes,
                    countColumns(panel, panel + 1));
            long offset = (long) panel * PANEL_COLUMNS * Float.BYTES;
            long input = operands.input + (kernel.isProduct() ? 0 : offset);
            for (int i = 0; i < segments.size(); i++) {
                kernel.call(arguments, segments.get(i), input, operands.output + offset);
            }
            panel += count;
        }
    }

    /** Multiplies {@code rowCount} evenly spaced rows by all panels. The strides are in bytes. */
    void multiplyRows(
            KernelArguments arguments,
            Operands operands,
            int rowCount,
            long inputStride,
            long outputStride,
            boolean prefetches) {
        for (int start = 0; start < rowCount; start += KernelArguments.MAX_TABLE_ROWS) {
            int count = Math.min(KernelArguments.MAX_TABLE_ROWS, rowCount - start);
            for (int i = 0; i < count; i++) {
                arguments.setTableRow(i, (start + i) * inputStride, (start + i) * outputStride);
            }
            multiply(arguments, TileKernel.PRODUCT, createSegments(0, count, prefetches), operands, 0, getPanelCount());
        }
    }

    private void copyRows(
            KernelArguments arguments, Matrix matrix, int rowCount, int panel, long packed, Direction direction) {
        long address = matrix.address() + matrix.columnStride() * panel * PANEL_COLUMNS;
        Matrix columns = new Matrix(address, matrix.rowStride(), matrix.columnStride());
        Matrix rows = new Matrix(packed, getRowBytes(panel), Float.BYTES);
        boolean packs = direction == Direction.PACK;
        CopyKernel.FLOATS.copy(
                arguments, packs ? columns : rows, packs ? rows : columns, rowCount, countColumns(panel, panel + 1));
    }
}
