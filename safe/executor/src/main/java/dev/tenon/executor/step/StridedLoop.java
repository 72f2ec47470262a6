package dev.tenon.executor.step;

import dev.tenon.executor.graph.View;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** Visits views of one shape together, as matrices, after merging the axes that all of them allow. Immutable. */
final class StridedLoop {
    /** Longer rows are divided among tasks. */
    private static final int MAX_COLUMNS = 1 << 13;

    private final List<View> views;
    /** The merged axes, innermost first; there are at least two. */
    private final int[] sizes;
    /** In bytes, by view and then by merged axis. */
    private final long[][] strides;

    private final int rowCount;

    /** Handles one matrix of each view, which starts at {@code addresses[view]}. */
    interface Body {
        void run(ThreadState thread, long[] addresses, int rowCount, int columnCount);
    }

    /** With {@code keepsLastAxis}, the rows of the loop are those of the views. */
    StridedLoop(List<View> views, boolean keepsLastAxis) {
        this.views = views;
        View first = views.getFirst();
        List<Integer> axes = new ArrayList<>();
        int[] merged = new int[first.rank() + 2];
        for (int axis = first.rank() - 1; axis >= 0; axis--) {
            int last = axes.size() - 1;
            if (first.size(axis) == 1) {
                continue;
            }
            if (last >= (keepsLastAxis ? 1 : 0) && continues(axes.getLast(), merged[last], axis)) {
                merged[last] *= first.size(axis);
            } else {
                merged[last + 1] = first.size(axis);
                axes.add(axis);
            }
        }
        sizes = new int[Math.max(2, axes.size())];
        strides = new long[views.size()][sizes.length];
        for (int i = 0; i < sizes.length; i++) {
            sizes[i] = Math.max(1, merged[i]);
            for (int view = 0; view < strides.length && i < axes.size(); view++) {
                strides[view][i] = views.get(view).byteStride(axes.get(i));
            }
        }
        rowCount = first.elementCount() / sizes[0];
    }

    int columnCount() {
        return sizes[0];
    }

    long getColumnStride(int view) {
        return strides[view][0];
    }

    long getRowStride(int view) {
        return strides[view][1];
    }

    /** Visits the rows in {@code live}, or all for null. */
    void run(Frame frame, @Nullable BitSet live, double elementCycles, Body body) {
        int columnCount = sizes[0];
        if (columnCount > MAX_COLUMNS) {
            int partCount = Math.ceilDiv(columnCount, MAX_COLUMNS);
            frame.forEach(rowCount * partCount, (long) (elementCycles * rowCount * columnCount), (thread, index) -> {
                int column = index % partCount * MAX_COLUMNS;
                if (live == null || live.get(index / partCount)) {
                    body.run(
                            thread,
                            locate(frame, index / partCount, column),
                            1,
                            Math.min(MAX_COLUMNS, columnCount - column));
                }
            });
            return;
        }
        frame.forRanges(
                rowCount, live, 4 + (long) (elementCycles * columnCount), Integer.MAX_VALUE, (thread, start, end) -> {
                    for (int row = start; row < end; ) {
                        int count = Math.min(end - row, sizes[1] - row % sizes[1]);
                        body.run(thread, locate(frame, row, 0), count, columnCount);
                        row += count;
                    }
                });
    }

    private long[] locate(Frame frame, int row, int column) {
        long[] addresses = new long[strides.length];
        for (int view = 0; view < addresses.length; view++) {
            addresses[view] = frame.locate(views.get(view)) + column * strides[view][0];
        }
        int rest = row;
        for (int axis = 1; rest > 0; axis++) {
            int index = rest % sizes[axis];
            for (int view = 0; view < addresses.length; view++) {
                addresses[view] += index * strides[view][axis];
            }
            rest /= sizes[axis];
        }
        return addresses;
    }

    private boolean continues(int innerAxis, int innerSize, int axis) {
        for (View view : views) {
            if (view.stride(axis) != view.stride(innerAxis) * innerSize) {
                return false;
            }
        }
        return true;
    }
}
