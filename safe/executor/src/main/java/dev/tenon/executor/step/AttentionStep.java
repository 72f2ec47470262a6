package dev.tenon.executor.step;

import static dev.tenon.executor.expression.Operation.ADD;
import static dev.tenon.executor.expression.Operation.DIVIDE;
import static dev.tenon.executor.expression.Operation.FAST_EXP;
import static dev.tenon.executor.expression.Operation.MAXIMUM;
import static dev.tenon.executor.expression.Operation.MULTIPLY;
import static dev.tenon.executor.expression.Operation.SELECT_POSITIVE;
import static dev.tenon.executor.expression.Operation.SUBTRACT;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Expression.Input;
import dev.tenon.executor.expression.Expression.Literal;
import dev.tenon.executor.expression.Expression.Parameter;
import dev.tenon.executor.graph.Node;
import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.Operator.Masking;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.kernel.CopyKernel.Matrix;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.RowKernel;
import dev.tenon.executor.kernel.RowKernel.Output;
import dev.tenon.executor.kernel.RowKernel.Reduction;
import dev.tenon.executor.memory.Memory;
import dev.tenon.executor.step.PanelLayout.Operands;
import java.util.BitSet;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/**
 * Attention for one head and a block of queries at a time, so that the scores never leave the cache. It leaves out the
 * queries that nothing needs, and the keys that the mask gives the probability 0.
 */
final class AttentionStep extends Step {
    private static final int BLOCK_ROWS = 24;
    private static final long STATISTICS_BYTES = 128;

    private static final Expression SCALED = MULTIPLY.of(new Input(0), new Parameter(0));
    private static final RowKernel SCALE = createStoreAndReduce(SCALED, Reduction.MAX, 0);
    private static final RowKernel SCALE_AND_ADD = createStoreAndReduce(ADD.of(SCALED, new Input(1)), Reduction.MAX, 0);
    private static final RowKernel SCALE_AND_SELECT =
            createStoreAndReduce(SELECT_POSITIVE.of(new Input(1), SCALED, new Parameter(2)), Reduction.MAX, 0);
    private static final RowKernel ZERO_MASKED =
            RowKernel.map(SELECT_POSITIVE.of(new Input(1), new Input(0), new Literal(0)), 2, 0);
    /** The parameter is the least maximum: a finite one makes a row of -infinity 0 instead of NaN. */
    private static final RowKernel EXPONENTIATE = createStoreAndReduce(
            FAST_EXP.of(SUBTRACT.of(new Input(0), MAXIMUM.of(new Input(1), new Parameter(1)))), Reduction.SUM, 0b10);
    /** A sum is at least 1, unless it is 0 or NaN. */
    private static final RowKernel NORMALIZE =
            RowKernel.map(DIVIDE.of(new Input(0), MAXIMUM.of(new Input(1), new Literal(0.5f))), 2, 0b10);

    private final Operator.Attention attention;
    private final View queries;
    private final View keys;
    private final View values;
    private final @Nullable View mask;
    private final long keyBytes;
    private final long valueBytes;

    /** The tokens from {@code start} up to {@code end}. */
    private record Range(int start, int end) {
        int length() {
            return end - start;
        }
    }

    AttentionStep(Node node, Operator.Attention attention) {
        super(node);
        this.attention = attention;
        queries = node.input(0);
        keys = node.input(1);
        values = node.input(2);
        mask = node.inputs().size() > 3 ? node.input(3) : null;
        keyBytes = new PanelLayout(keys.size(3), keys.size(2)).getByteCount();
        valueBytes = new PanelLayout(values.size(2), values.size(3)).getByteCount();
    }

    @Override
    public void run(Frame frame) {
        int headCount = queries.size(1);
        Range[] queryRanges = findQueries(frame.demand());
        Range[] keyRanges = findKeys(frame.demand());
        int matrixCount = queries.size(0) * headCount;
        int partCount =
                Math.clamp(2L * frame.threadCount() / matrixCount, 1, Math.ceilDiv(queries.size(2), 2 * BLOCK_ROWS));
        frame.forEach(matrixCount * partCount, node.countMultiplyAdds() / 6, (thread, index) -> {
            int sequence = index / partCount / headCount;
            Range all = queryRanges[sequence];
            long part = index % partCount;
            Range rows = new Range(
                    all.start + (int) (all.length() * part / partCount),
                    all.start + (int) (all.length() * (part + 1) / partCount));
            if (rows.length() > 0) {
                attend(frame, thread, sequence, index / partCount % headCount, rows, keyRanges[sequence]);
            }
        });
    }

    private void attend(Frame frame, ThreadState thread, int sequence, int head, Range rows, Range columns) {
        KernelArguments arguments = thread.arguments();
        int width = values.size(3);
        PanelLayout keyLayout = new PanelLayout(keys.size(3), columns.length());
        PanelLayout valueLayout = new PanelLayout(columns.length(), width);
        long maxima = thread.scratch();
        long sums = maxima + STATISTICS_BYTES;
        long packedKeys = sums + STATISTICS_BYTES;
        long packedValues = packedKeys + keyBytes;
        long scores = packedValues + valueBytes;
        long scoreStride = getScoreStride(columns.length());
        long outputStride = (long) node.output().rowLength() * Float.BYTES;
        Matrix keyMatrix =
                new Matrix(locate(frame, keys, sequence, head, columns.start), keys.byteStride(3), keys.byteStride(2));
        keyLayout.packMatrix(arguments, keyMatrix, packedKeys);
        Matrix valueMatrix = new Matrix(
                locate(frame, values, sequence, head, columns.start), values.byteStride(2), values.byteStride(3));
        valueLayout.packMatrix(arguments, valueMatrix, packedValues);
        arguments.setParameter(0, attention.scale());
        arguments.setParameter(
                1, attention.masking().equals(new Masking.Additive(true)) ? -Float.MAX_VALUE : Float.NEGATIVE_INFINITY);
        Masking.Selecting selecting = attention.masking() instanceof Masking.Selecting value ? value : null;
        arguments.setParameter(2, selecting == null ? 0 : selecting.fill());
        for (int row = rows.start; row < rows.end; row += BLOCK_ROWS) {
            int rowCount = Math.min(BLOCK_ROWS, rows.end - row);
            Operands product = new Operands(packedKeys, locate(frame, queries, sequence, head, row), scores);
            keyLayout.multiplyRows(arguments, product, rowCount, queries.byteStride(2), scoreStride, false);

            arguments
                    .setOperand(0, scores, scoreStride)
                    .setOperand(2, scores, scoreStride)
                    .setOperand(3, maxima, Float.BYTES);
            long maskRows =
                    mask == null ? 0 : locate(frame, mask, sequence, head, row) + columns.start * mask.byteStride(3);
            long maskStride = mask == null ? 0 : mask.byteStride(2);
            arguments.setOperand(1, maskRows, maskStride);
            (mask == null ? SCALE : selecting == null ? SCALE_AND_ADD : SCALE_AND_SELECT)
                    .call(arguments, rowCount, columns.length());
            arguments.setOperand(1, maxima, Float.BYTES).setOperand(3, sums, Float.BYTES);
            EXPONENTIATE.call(arguments, rowCount, columns.length());
            if (selecting != null && selecting.zeroesProbabilities()) {
                ZERO_MASKED.call(arguments.setOperand(1, maskRows, maskStride), rowCount, columns.length());
            }

            long output = frame.locate(node.output())
                    + ((long) sequence * queries.size(2) + row) * outputStride
                    + (long) head * width * Float.BYTES;
            valueLayout.multiplyRows(
                    arguments, new Operands(packedValues, scores, output), rowCount, scoreStride, outputStride, false);
            arguments
                    .setOperand(0, output, outputStride)
                    .setOperand(1, sums, Float.BYTES)
                    .setOperand(2, output, outputStride);
            NORMALIZE.call(arguments, rowCount, width);
        }
    }

    @Override
    public void propagateDemand(RowDemand demand) {
        if (mask != null) {
            demand.require(mask);
            if (skipsKeys() && !demand.summarize(mask, attention).keepsResultsFinite()) {
                demand.invalidate();
            }
        }
        Range[] queryRanges = findQueries(demand);
        Range[] keyRanges = findKeys(demand);
        for (int sequence = 0; sequence < queryRanges.length; sequence++) {
            if (queryRanges[sequence].length() > 0) {
                demand.require(slice(queries, sequence, queryRanges[sequence]));
                demand.require(slice(keys, sequence, keyRanges[sequence]));
                demand.require(slice(values, sequence, keyRanges[sequence]));
            }
        }
    }

    @Override
    public long getScratchBytes() {
        return 2 * STATISTICS_BYTES + keyBytes + valueBytes + BLOCK_ROWS * getScoreStride(keys.size(2));
    }

    private boolean skipsKeys() {
        return Double.isFinite(attention.scoreBound());
    }

    /** For each sequence, the smallest range that has all the queries that are needed. */
    private Range[] findQueries(@Nullable RowDemand demand) {
        BitSet live = demand == null
                ? null
                : demand.findRows(node.output(), node.output().rowLength());
        int count = queries.size(2);
        Range[] ranges = new Range[queries.size(0)];
        for (int sequence = 0; sequence < ranges.length; sequence++) {
            BitSet own = live == null ? null : live.get(sequence * count, (sequence + 1) * count);
            ranges[sequence] =
                    own == null ? new Range(0, count) : new Range(Math.max(0, own.nextSetBit(0)), own.length());
        }
        return ranges;
    }

    private Range[] findKeys(@Nullable RowDemand demand) {
        MaskSummary summary = demand != null && mask != null && skipsKeys() ? demand.summarize(mask, attention) : null;
        Range[] ranges = new Range[queries.size(0)];
        for (int sequence = 0; sequence < ranges.length; sequence++) {
            ranges[sequence] = summary == null
                    ? new Range(0, keys.size(2))
                    : new Range(summary.getKeyStart(sequence), summary.getKeyEnd(sequence));
        }
        return ranges;
    }

    private static View slice(View heads, int sequence, Range tokens) {
        return heads.slice(0, sequence, 1, 1).slice(2, tokens.start, tokens.length(), 1);
    }

    private static long locate(Frame frame, View heads, int sequence, int head, int token) {
        return frame.locate(heads)
                + sequence * heads.byteStride(0)
                + head * heads.byteStride(1)
                + token * heads.byteStride(2);
    }

    private static long getScoreStride(int keyCount) {
        return Memory.alignUp((long) keyCount * Float.BYTES, Memory.ALIGNMENT);
    }

    private static RowKernel createStoreAndReduce(Expression expression, Reduction reduction, int broadcastMask) {
        return RowKernel.of(
                List.of(new Output(expression, Reduction.NONE), new Output(expression, reduction)), 2, broadcastMask);
    }
}
