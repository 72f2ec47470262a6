package dev.tenon.torch.internal.vision;

import static dev.tenon.torch.internal.vision.Shapes.ANY;
import static dev.tenon.torch.internal.vision.Shapes.requireAtLeast;
import static dev.tenon.torch.internal.vision.Shapes.requireShape;

import dev.tenon.raw.torch.KernelCall;
import java.util.List;

/**
 * Lists the pixels under each displaced tap of a deformable convolution. There is a bag for each image, result row, result
 * column, tap and offset group, in that order, over a table with a row for each pixel and offset group.
 */
final class DeformableConvolution {
    static final List<String> PARAMETERS = List.of(
            "Tensor input",
            "Tensor weight_shape",
            "Tensor offset",
            "Tensor mask",
            "bool is_float64",
            "int stride_h",
            "int stride_w",
            "int pad_h",
            "int pad_w",
            "int dilation_h",
            "int dilation_w",
            "int offset_groups",
            "bool use_mask");

    private record Axis(long size, long tapCount, int stride, int padding, int dilation) {
        /** @param axis 0 for the height, 1 for the width */
        static Axis read(KernelCall call, int axis) {
            return new Axis(
                    call.getShape(0)[2 + axis],
                    call.readLongs(1)[2 + axis],
                    requireAtLeast("stride", call.getLong(5 + axis), 1),
                    requireAtLeast("padding", call.getLong(7 + axis), 0),
                    requireAtLeast("dilation", call.getLong(9 + axis), 1));
        }

        int getResultSize() {
            long resultSize = (size + 2L * padding - dilation * (tapCount - 1) - 1) / stride + 1;
            return requireAtLeast("the size of the result", resultSize, 1);
        }

        long getPosition(long resultIndex, long tap) {
            return resultIndex * stride - padding + tap * dilation;
        }
    }

    private final Axis rows;
    private final Axis columns;
    private final int imageCount;
    private final int groupCount;
    private final int tapCount;
    private final int resultWidth;
    private final int pixelCount;
    private final Precision precision;
    private final double[] offsets;
    /** Empty if every tap has the weight 1. */
    private final double[] mask;

    private DeformableConvolution(KernelCall call) {
        long[] shape = requireShape("input", call.getShape(0), ANY, ANY, ANY, ANY);
        requireShape("weight", call.readLongs(1), ANY, ANY, ANY, ANY);
        imageCount = Math.toIntExact(shape[0]);
        rows = Axis.read(call, 0);
        columns = Axis.read(call, 1);
        groupCount = requireAtLeast("offset_groups", call.getLong(11), 1);
        if (shape[1] % groupCount != 0) {
            throw new IllegalArgumentException(
                    "input has " + shape[1] + " channels, which is not a multiple of " + groupCount + " offset groups");
        }
        tapCount = requireAtLeast("the number of taps", rows.tapCount() * columns.tapCount(), 1);
        resultWidth = columns.getResultSize();
        pixelCount = Math.multiplyExact(rows.getResultSize(), resultWidth);
        precision = Precision.of(call.getBoolean(4));
        long planeCount = (long) groupCount * tapCount;
        requireShape("offset", call.getShape(2), imageCount, 2 * planeCount, rows.getResultSize(), resultWidth);
        offsets = call.readDoubles(2);
        if (call.getBoolean(12)) {
            requireShape("mask", call.getShape(3), imageCount, planeCount, rows.getResultSize(), resultWidth);
            mask = call.readDoubles(3);
        } else {
            mask = new double[0];
        }
    }

    static void run(KernelCall call) {
        new DeformableConvolution(call).createBags().writeResults(call);
    }

    private PixelBags createBags() {
        PixelBags bags = new PixelBags(offsets.length / 2);
        for (int image = 0; image < imageCount; image++) {
            for (int pixel = 0; pixel < pixelCount; pixel++) {
                for (int tap = 0; tap < tapCount; tap++) {
                    addTap(bags, image, pixel, tap);
                }
            }
        }
        return bags;
    }

    private void addTap(PixelBags bags, int image, int pixel, int tap) {
        long row = rows.getPosition(pixel / resultWidth, tap / columns.tapCount());
        long column = columns.getPosition(pixel % resultWidth, tap % columns.tapCount());
        for (int group = 0; group < groupCount; group++) {
            int plane = (image * groupCount + group) * tapCount + tap;
            double y = precision.round(row + offsets[2 * plane * pixelCount + pixel]);
            double x = precision.round(column + offsets[(2 * plane + 1) * pixelCount + pixel]);
            double scale = mask.length == 0 ? 1 : mask[plane * pixelCount + pixel];
            bags.startBag();
            boolean outside = y <= -1 || y >= rows.size() || x <= -1 || x >= columns.size();
            if (outside ? !Double.isFinite(scale) : Double.isNaN(y + x)) {
                bags.add(0, Double.NaN);
            } else if (!outside) {
                addSample(bags, image, group, y, x, scale);
            }
        }
    }

    /** A bilinear sample, for which pixels outside the image are zero. */
    private void addSample(PixelBags bags, int image, int group, double y, double x, double scale) {
        long top = (long) Math.floor(y);
        long left = (long) Math.floor(x);
        for (long row = Math.max(top, 0); row < Math.min(top + 2, rows.size()); row++) {
            for (long column = Math.max(left, 0); column < Math.min(left + 2, columns.size()); column++) {
                long pixel = (image * rows.size() + row) * columns.size() + column;
                bags.add(pixel * groupCount + group, scale * (1 - Math.abs(y - row)) * (1 - Math.abs(x - column)));
            }
        }
    }
}
