package dev.tenon.executor.step;

import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.Window;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.TileKernel.Segment;
import dev.tenon.executor.kernel.TileKernel.Taps;
import java.util.ArrayList;
import java.util.List;

/**
 * Consecutive output pixels of one image, as a kernel's table. The pixels whose windows the border clips in the same
 * way form one segment, so that no padding is stored or multiplied. Immutable.
 */
final class PixelBlock {
    private final int start;
    private final int pixelCount;
    private final long[] table;
    private final List<Segment> segments = new ArrayList<>();

    /**
     * The windows over a dense image.
     *
     * @param depth the input channels that each tap multiplies; 1 for an operator that keeps channels apart
     */
    record Geometry(View image, Window height, Window width, int depth, boolean isProduct, int outputChannels) {}

    /** The positions from {@code start} up to {@code end}, which have the same taps inside the image. */
    private record Run(int start, int end, int firstTap, int tapCount) {}

    PixelBlock(Geometry geometry, int start, int end) {
        this.start = start;
        pixelCount = end - start;
        table = new long[2 * pixelCount];
        Window height = geometry.height;
        Window width = geometry.width;
        View image = geometry.image;
        int rowLength = width.outputSize();
        boolean oneRow = start / rowLength == (end - 1) / rowLength;
        List<Run> columnRuns = findRuns(
                width, image.size(2), oneRow ? start % rowLength : 0, oneRow ? (end - 1) % rowLength + 1 : rowLength);
        int next = 0;
        for (Run rows : findRuns(height, image.size(1), start / rowLength, (end - 1) / rowLength + 1)) {
            for (Run columns : columnRuns) {
                int first = next;
                for (int y = rows.start; y < rows.end; y++) {
                    int columnEnd = Math.min(columns.end, end - y * rowLength);
                    for (int x = Math.max(columns.start, start - y * rowLength); x < columnEnd; x++, next++) {
                        table[2 * next] =
                                height.getStart(y) * getRowBytes(image) + width.getStart(x) * getPixelBytes(image);
                        table[2 * next + 1] = ((long) y * rowLength + x) * geometry.outputChannels * Float.BYTES;
                    }
                }
                if (next > first) {
                    segments.add(createSegment(geometry, first, next - first, rows, columns));
                }
            }
        }
        // The first segment loads the panel, and the largest does so with the most work to hide that behind.
        segments.sort((left, right) -> right.rowCount() - left.rowCount());
    }

    int start() {
        return start;
    }

    int pixelCount() {
        return pixelCount;
    }

    /** Sets the table, and returns the segments. */
    List<Segment> load(KernelArguments arguments) {
        arguments.setTable(table);
        return segments;
    }

    private Segment createSegment(Geometry geometry, int firstRow, int rowCount, Run rows, Run columns) {
        int depth = geometry.depth;
        int weightStride = geometry.width.kernelSize() * depth;
        long outerStride = geometry.height.dilation() * getRowBytes(geometry.image);
        long innerStride = geometry.width.dilation() * getPixelBytes(geometry.image);
        boolean adjacent = geometry.isProduct && innerStride == (long) depth * Float.BYTES;
        int panelRows = geometry.height.kernelSize() * weightStride;
        return new Segment(
                firstRow,
                rowCount,
                rows.firstTap * outerStride + columns.firstTap * innerStride,
                new Taps(rows.tapCount, outerStride, weightStride),
                adjacent ? Taps.ONE : new Taps(columns.tapCount, innerStride, depth),
                adjacent ? columns.tapCount * depth : depth,
                rows.firstTap * weightStride + columns.firstTap * depth,
                false,
                panelRows,
                2 * rowCount > pixelCount ? panelRows : 0);
    }

    private static List<Run> findRuns(Window window, int inputSize, int start, int end) {
        List<Run> runs = new ArrayList<>();
        for (int position = start; position < end; ) {
            int first = position;
            int firstTap = window.getFirstTap(first);
            int tapCount = window.countTaps(first, inputSize);
            do {
                position++;
            } while (position < end
                    && window.getFirstTap(position) == firstTap
                    && window.countTaps(position, inputSize) == tapCount);
            runs.add(new Run(first, position, firstTap, tapCount));
        }
        return runs;
    }

    private static long getPixelBytes(View image) {
        return (long) image.size(3) * Float.BYTES;
    }

    private static long getRowBytes(View image) {
        return image.size(2) * getPixelBytes(image);
    }
}
