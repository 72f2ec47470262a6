package dev.tenon.torch.internal.vision;

import dev.tenon.raw.torch.KernelCall;
import dev.tenon.torch.internal.vision.Regions.Taps;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Averages bilinear samples on a grid in each bin. The weights are separable, so a pixel that several samples of a bin
 * touch is read once.
 *
 * @param samplingRatio the samples in a bin along each axis; about one for each pixel if it is not positive
 * @param aligned whether pixel centers are at half-integer coordinates
 */
record RoiAlign(Precision precision, long samplingRatio, boolean aligned) implements Regions.AxisSampler {
    static final List<String> PARAMETERS = Stream.concat(
                    Regions.PARAMETERS.stream(), Stream.of("int sampling_ratio", "bool aligned"))
            .toList();

    private static final int MAX_SAMPLES_PER_AXIS = 1 << 20;

    static void run(KernelCall call) {
        Regions regions = new Regions(call);
        regions.createBags(new RoiAlign(regions.getPrecision(), call.getLong(6), call.getBoolean(7)))
                .writeResults(call);
    }

    @Override
    public List<Taps> sampleAxis(double start, double end, int binCount, int size) {
        double shift = aligned ? 0.5 : 0;
        double origin = precision.round(start - shift);
        double extent = precision.round(precision.round(end - shift) - origin);
        double binSize = precision.round((aligned ? extent : Math.max(extent, 1)) / binCount);
        double sampleCount = samplingRatio > 0 ? (double) samplingRatio : Math.ceil(binSize);
        if (sampleCount * binCount > MAX_SAMPLES_PER_AXIS) {
            throw new IllegalArgumentException("a region from " + start + " to " + end + " needs more than "
                    + MAX_SAMPLES_PER_AXIS + " samples along one axis");
        }
        List<Taps> bins = new ArrayList<>(binCount);
        for (int bin = 0; bin < binCount; bin++) {
            double binStart = precision.round(origin + precision.round(bin * binSize));
            bins.add(sampleBin(binStart, binSize, Math.max(0, (int) sampleCount), size));
        }
        return bins;
    }

    private Taps sampleBin(double binStart, double binSize, int sampleCount, int size) {
        int[] indices = new int[2 * sampleCount];
        double[] weights = new double[indices.length];
        int count = 0;
        for (int sample = 0; sample < sampleCount; sample++) {
            double position = precision.round(
                    binStart + precision.round(precision.round((sample + 0.5) * binSize) / sampleCount));
            // A sample up to one pixel outside takes the edge's value. One further out counts as zero.
            if (position >= -1 && position <= size) {
                double clamped = Math.clamp(position, 0, size - 1);
                int low = (int) clamped;
                count = addTap(indices, weights, count, low, (low + 1 - clamped) / sampleCount);
                count = addTap(indices, weights, count, Math.min(low + 1, size - 1), (clamped - low) / sampleCount);
            }
        }
        return new Taps(count, indices, weights);
    }

    /** Returns the new count. Samples ascend, so only the last two taps can have the same index. */
    private static int addTap(int[] indices, double[] weights, int count, int index, double weight) {
        int slot = Math.max(0, count - 2);
        // A zero weight stays apart, because it makes NaN of an infinite pixel.
        while (slot < count && (indices[slot] != index || weights[slot] == 0 || weight == 0)) {
            slot++;
        }
        indices[slot] = index;
        weights[slot] += weight;
        return Math.max(count, slot + 1);
    }
}
