package dev.tenon.torch.internal.vision;

import dev.tenon.raw.torch.KernelCall;
import dev.tenon.torch.internal.vision.Regions.Taps;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Lists the pixels of each bin, of which {@code roi_pool} takes the maximum. A region's ends are rounded and inclusive. */
record RoiPool(Precision precision) implements Regions.AxisSampler {
    static void run(KernelCall call) {
        Regions regions = new Regions(call);
        regions.createBags(new RoiPool(regions.getPrecision())).writeResults(call);
    }

    @Override
    public List<Taps> sampleAxis(double start, double end, int binCount, int size) {
        double first = roundHalfAwayFromZero(start);
        double binSize =
                precision.round(precision.round(Math.max(roundHalfAwayFromZero(end) - first + 1, 1)) / binCount);
        List<Taps> bins = new ArrayList<>(binCount);
        for (int bin = 0; bin < binCount; bin++) {
            int from = (int) Math.clamp(first + Math.floor(precision.round(bin * binSize)), 0, size);
            int to = (int) Math.clamp(first + Math.ceil(precision.round((bin + 1) * binSize)), 0, size);
            int[] indices = IntStream.range(from, to).toArray();
            bins.add(new Taps(indices.length, indices, new double[indices.length]));
        }
        return bins;
    }

    private static double roundHalfAwayFromZero(double value) {
        return Math.copySign((double) Math.round(Math.abs(value)), value);
    }
}
