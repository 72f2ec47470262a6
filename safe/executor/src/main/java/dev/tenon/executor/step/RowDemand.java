package dev.tenon.executor.step;

import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.View;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/**
 * The rows of each buffer that can affect the outputs of one call. It is filled from the last step to the first, once
 * the masks are computed. Other rows hold arbitrary bits, and no step reads them.
 */
public final class RowDemand {
    private final long arena;
    /** By buffer id; null until a row is marked. */
    private final BitSet[] rows;

    private final Map<List<?>, MaskSummary> masks = new HashMap<>();
    private boolean valid = true;

    public RowDemand(long arena, int bufferCount) {
        this.arena = arena;
        rows = new BitSet[bufferCount];
    }

    /** False if a mask has a value that makes a row NaN, against the proofs that rows can be skipped. */
    public boolean isValid() {
        return valid;
    }

    /** Marks every row that {@code view} touches. */
    public void require(View view) {
        Buffer buffer = view.buffer();
        if (buffer.isWeight()) {
            return;
        }
        if (view.elementCount() >= buffer.elementCount()) {
            getRows(buffer).set(0, buffer.rowCount());
        } else {
            require(view.compact().permute(view.findMemoryOrder()), 0, view.offset());
        }
    }

    /** Marks what the rows {@code live} of {@code matrix} touch; all of them for null. */
    void require(View matrix, @Nullable BitSet live) {
        if (live == null || matrix.buffer().isWeight()) {
            require(matrix);
            return;
        }
        long stride = matrix.stride(0);
        long extent = (matrix.size(1) - 1) * matrix.stride(1) + 1;
        boolean adjacent = stride <= matrix.buffer().rowLength();
        for (int row = live.nextSetBit(0); row >= 0; ) {
            int end = adjacent ? live.nextClearBit(row) : row + 1;
            requireElements(matrix.buffer(), matrix.offset() + row * stride, (end - row - 1) * stride + extent);
            row = live.nextSetBit(end);
        }
    }

    /** The rows of {@code output}, seen as a matrix of {@code columnCount}, that touch a marked one; null for all. */
    @Nullable
    BitSet findRows(Buffer output, int columnCount) {
        BitSet live = getRows(output);
        if (live.cardinality() == output.rowCount()) {
            return null;
        }
        long rowLength = output.rowLength();
        if (rowLength == columnCount) {
            return live;
        }
        BitSet regrouped = new BitSet();
        for (int row = live.nextSetBit(0); row >= 0; ) {
            int end = live.nextClearBit(row);
            regrouped.set((int) (row * rowLength / columnCount), (int) Math.ceilDiv(end * rowLength, columnCount));
            row = live.nextSetBit(end);
        }
        return regrouped;
    }

    long locate(View view) {
        return view.locate(arena);
    }

    /** Scans a mask once for all the layers that share it. */
    MaskSummary summarize(View mask, Operator.Attention attention) {
        return masks.computeIfAbsent(
                List.of(mask, attention.masking(), attention.scoreBound()),
                _ -> new MaskSummary(mask, locate(mask), attention));
    }

    void invalidate() {
        valid = false;
    }

    /** Visits the axes that skip rows, and takes the extent of the rest. */
    private void require(View ordered, int axis, long offset) {
        long extent = 1;
        for (int inner = axis + 1; inner < ordered.rank(); inner++) {
            extent += (ordered.size(inner) - 1) * ordered.stride(inner);
        }
        if (axis == ordered.rank()) {
            requireElements(ordered.buffer(), offset, 1);
        } else if (ordered.size(axis) > 1
                && ordered.stride(axis) <= ordered.buffer().rowLength()) {
            requireElements(ordered.buffer(), offset, extent + (ordered.size(axis) - 1) * ordered.stride(axis));
        } else {
            for (int i = 0; i < ordered.size(axis); i++) {
                require(ordered, axis + 1, offset + i * ordered.stride(axis));
            }
        }
    }

    private void requireElements(Buffer buffer, long start, long count) {
        getRows(buffer).set((int) (start / buffer.rowLength()), (int) ((start + count - 1) / buffer.rowLength()) + 1);
    }

    private BitSet getRows(Buffer buffer) {
        BitSet live = rows[buffer.id()];
        if (live == null) {
            live = new BitSet();
            rows[buffer.id()] = live;
        }
        return live;
    }
}
