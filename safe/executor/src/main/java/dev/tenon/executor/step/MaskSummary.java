package dev.tenon.executor.step;

import dev.tenon.executor.graph.Operator;
import dev.tenon.executor.graph.Operator.Masking;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.memory.Memory;
import java.util.Arrays;

/**
 * For each sequence of an attention mask {@code [batch, heads, queries, keys]}, the range of keys outside which every
 * probability is exactly 0. Immutable.
 */
final class MaskSummary {
    /** The exponential of a difference below this is 0 in float32. */
    private static final double UNDERFLOW = 200;

    private final int[] keyStarts;
    private final int[] keyEnds;
    private final Masking masking;
    private boolean hasNaN;
    private boolean hasMaskedRow;

    MaskSummary(View mask, long address, Operator.Attention attention) {
        masking = attention.masking();
        View distinct = mask.compact();
        keyStarts = new int[distinct.size(0)];
        keyEnds = new int[distinct.size(0)];
        float[] row = new float[mask.size(3)];
        float[] previous = new float[row.length];
        Arrays.fill(keyStarts, row.length);
        for (int sequence = 0; sequence < keyStarts.length; sequence++) {
            for (int i = 0; i < distinct.size(1) * distinct.size(2); i++) {
                long offset = i / distinct.size(2) * mask.byteStride(1) + i % distinct.size(2) * mask.byteStride(2);
                Memory.read(address + sequence * mask.byteStride(0) + offset, row);
                if (i == 0 || !Arrays.equals(row, previous)) {
                    System.arraycopy(row, 0, previous, 0, row.length);
                    addRow(sequence, row, attention.scoreBound());
                }
            }
        }
    }

    int getKeyStart(int sequence) {
        return keyStarts[sequence % keyStarts.length];
    }

    int getKeyEnd(int sequence) {
        return keyEnds[sequence % keyEnds.length];
    }

    /** Whether attention on finite inputs gives finite values for every query. */
    boolean keepsResultsFinite() {
        return !hasNaN && (!hasMaskedRow || masking.equals(new Masking.Additive(true)));
    }

    private void addRow(int sequence, float[] row, double scoreBound) {
        // A replaced score is within the bound of the sum of the score and the replacement.
        for (int i = 0; i < row.length && masking instanceof Masking.Selecting selecting; i++) {
            row[i] = row[i] > 0 ? 0 : selecting.fill();
        }
        float maximum = Float.NEGATIVE_INFINITY;
        for (float value : row) {
            maximum = Math.max(maximum, value);
        }
        // A score could round a huge mask value to infinity.
        hasNaN |= Float.isNaN(maximum) || maximum > Float.MAX_VALUE / 2;
        hasMaskedRow |= maximum == Float.NEGATIVE_INFINITY;
        // Far enough below the maximum for any two scores, and for the rounding of both sums.
        double threshold = maximum - Math.abs(maximum) * 1e-3 - 3 * scoreBound - UNDERFLOW;
        int start = 0;
        int end = row.length;
        while (start < end - 1 && row[start] < threshold) {
            start++;
        }
        while (end > start + 1 && row[end - 1] < threshold) {
            end--;
        }
        keyStarts[sequence] = Math.min(keyStarts[sequence], start);
        keyEnds[sequence] = Math.max(keyEnds[sequence], end);
    }
}
