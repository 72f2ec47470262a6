package dev.tenon.spark;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** The rows of one partition, in their order, with new cells that are computed for a window of rows at a time. */
final class RowWindows implements Iterator<InternalRow> {
    /** A window of images or documents must be shorter than one of numbers. */
    private static final long MAX_WINDOW_BYTES = 32 << 20;

    private final Iterator<InternalRow> source;
    private final int maxRowCount;
    private final int newCellCount;
    private final Consumer<List<PendingRow>> computation;
    private final Queue<InternalRow> finished = new ArrayDeque<>();

    /** A row, and its new cells, which are null until they are filled in. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record PendingRow(InternalRow input, Object[] newCells) {}

    RowWindows(
            Iterator<InternalRow> source, int maxRowCount, int newCellCount, Consumer<List<PendingRow>> computation) {
        this.source = source;
        this.maxRowCount = maxRowCount;
        this.newCellCount = newCellCount;
        this.computation = computation;
    }

    @Override
    public boolean hasNext() {
        return !finished.isEmpty() || source.hasNext();
    }

    @Override
    public InternalRow next() {
        if (finished.isEmpty()) {
            List<PendingRow> window = new ArrayList<>();
            long byteCount = 0;
            while (window.size() < maxRowCount && byteCount < MAX_WINDOW_BYTES && source.hasNext()) {
                InternalRow row = source.next().copy();
                window.add(new PendingRow(row, new Object[newCellCount]));
                byteCount += row instanceof UnsafeRow packed ? packed.getSizeInBytes() : 0;
            }
            computation.accept(window);
            window.forEach(row -> finished.add(new JoinedRow(row.input(), new GenericInternalRow(row.newCells()))));
        }
        return finished.remove();
    }
}
