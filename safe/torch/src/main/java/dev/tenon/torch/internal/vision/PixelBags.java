package dev.tenon.torch.internal.vision;

import dev.tenon.raw.torch.KernelCall;
import java.util.Arrays;

/** The indices, offsets and weights of an {@code embedding_bag} over a table with a row for each pixel. */
final class PixelBags {
    /** The number of tensors that {@link #writeResults} adds. */
    static final int RESULT_COUNT = 3;

    private static final int MAX_COUNT = 1 << 30;

    private final int[] offsets;
    private int bagCount;
    private int[] rows = new int[1024];
    private double[] weights = new double[rows.length];
    private int count;

    PixelBags(long expectedBagCount) {
        offsets = new int[requireSupportedCount(expectedBagCount)];
    }

    void startBag() {
        offsets[bagCount++] = count;
    }

    void add(long row, double weight) {
        if (count == rows.length) {
            rows = Arrays.copyOf(rows, requireSupportedCount(2L * count));
            weights = Arrays.copyOf(weights, rows.length);
        }
        rows[count] = Math.toIntExact(row);
        weights[count++] = weight;
    }

    void writeResults(KernelCall call) {
        call.addResult(rows, count);
        call.addResult(offsets, bagCount);
        call.addResult(weights, count);
    }

    private static int requireSupportedCount(long count) {
        if (count > MAX_COUNT) {
            throw new IllegalArgumentException("the result needs more than " + MAX_COUNT + " samples");
        }
        return (int) count;
    }
}
