package dev.tenon.torch.internal.vision;

import static dev.tenon.torch.internal.vision.Shapes.ANY;
import static dev.tenon.torch.internal.vision.Shapes.requireAtLeast;
import static dev.tenon.torch.internal.vision.Shapes.requireShape;

import dev.tenon.raw.torch.KernelCall;
import java.util.List;

/** The arguments that {@code roi_align} and {@code roi_pool} share: regions of a feature map, each divided into bins. */
final class Regions {
    static final List<String> PARAMETERS = List.of(
            "Tensor input",
            "Tensor rois",
            "bool is_float64",
            "float spatial_scale",
            "int pooled_height",
            "int pooled_width");

    /** An image index, then left, top, right and bottom. */
    private static final int REGION_LENGTH = 5;

    /** The rows or the columns that one bin reads, and their weights. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Taps(int count, int[] indices, double[] weights) {}

    /** Divides a region's extent on one axis, in feature map coordinates, into bins. */
    interface AxisSampler {
        List<Taps> sampleAxis(double start, double end, int binCount, int size);
    }

    private final long imageCount;
    private final int height;
    private final int width;
    private final double[] regions;
    private final Precision precision;
    private final double scale;
    private final int pooledHeight;
    private final int pooledWidth;

    Regions(KernelCall call) {
        long[] shape = requireShape("input", call.getShape(0), ANY, ANY, ANY, ANY);
        requireShape("rois", call.getShape(1), ANY, REGION_LENGTH);
        imageCount = shape[0];
        height = requireAtLeast("the height of input", shape[2], 1);
        width = requireAtLeast("the width of input", shape[3], 1);
        regions = call.readDoubles(1);
        precision = Precision.of(call.getBoolean(2));
        scale = precision.round(call.getDouble(3));
        pooledHeight = requireAtLeast("pooled_height", call.getLong(4), 0);
        pooledWidth = requireAtLeast("pooled_width", call.getLong(5), 0);
    }

    Precision getPrecision() {
        return precision;
    }

    /** A bag for each bin of each region, in which a pixel's weight is its row's times its column's. */
    PixelBags createBags(AxisSampler sampler) {
        PixelBags bags =
                new PixelBags(Math.multiplyExact(regions.length / REGION_LENGTH, (long) pooledHeight * pooledWidth));
        for (int offset = 0; offset < regions.length; offset += REGION_LENGTH) {
            if (!(regions[offset] > -1 && regions[offset] < imageCount)) {
                throw new IllegalArgumentException("rois[" + offset / REGION_LENGTH + "] has the image index "
                        + regions[offset] + ", but input has " + imageCount + " images");
            }
            long firstRow = ((long) regions[offset]) * height;
            List<Taps> columns =
                    sampler.sampleAxis(getCoordinate(offset + 1), getCoordinate(offset + 3), pooledWidth, width);
            for (Taps rows :
                    sampler.sampleAxis(getCoordinate(offset + 2), getCoordinate(offset + 4), pooledHeight, height)) {
                for (Taps binColumns : columns) {
                    addBin(bags, firstRow, rows, binColumns);
                }
            }
        }
        return bags;
    }

    private void addBin(PixelBags bags, long firstRow, Taps rows, Taps columns) {
        bags.startBag();
        for (int y = 0; y < rows.count(); y++) {
            long rowStart = (firstRow + rows.indices()[y]) * width;
            for (int x = 0; x < columns.count(); x++) {
                bags.add(rowStart + columns.indices()[x], rows.weights()[y] * columns.weights()[x]);
            }
        }
    }

    private double getCoordinate(int index) {
        return precision.round(regions[index] * scale);
    }
}
