package dev.tenon.torch.internal.vision;

import static dev.tenon.torch.internal.vision.Shapes.ANY;

import dev.tenon.raw.torch.KernelCall;
import java.util.List;

/** Keeps, in order of score, each box that overlaps no box kept before it by more than a threshold. */
final class NonMaximumSuppression {
    static final List<String> PARAMETERS =
            List.of("Tensor boxes", "Tensor order", "float iou_threshold", "bool is_float64");

    private final Precision precision;
    private final double threshold;
    /** The left, top, right and bottom of each kept box. */
    private final double[] kept;

    private int keptCount;

    private NonMaximumSuppression(Precision precision, double threshold, int boxCount) {
        this.precision = precision;
        this.threshold = threshold;
        this.kept = new double[4 * boxCount];
    }

    static void run(KernelCall call) {
        long boxCount = Shapes.requireShape("boxes", call.getShape(0), ANY, 4)[0];
        Shapes.requireShape("scores", call.getShape(1), boxCount);
        double[] boxes = call.readDoubles(0);
        long[] order = call.readLongs(1);
        var suppression = new NonMaximumSuppression(Precision.of(call.getBoolean(3)), call.getDouble(2), order.length);
        int[] keptIndices = new int[order.length];
        for (long index : order) {
            if (suppression.offerBox(boxes, 4 * (int) index)) {
                keptIndices[suppression.keptCount - 1] = (int) index;
            }
        }
        call.addResult(keptIndices, suppression.keptCount);
    }

    private boolean offerBox(double[] boxes, int offset) {
        double left = boxes[offset];
        double top = boxes[offset + 1];
        double right = boxes[offset + 2];
        double bottom = boxes[offset + 3];
        for (int i = 0; i < 4 * keptCount; i += 4) {
            // Nearly all pairs are disjoint, so one predictable branch is faster than four short circuits.
            @SuppressWarnings("ShortCircuitBoolean")
            boolean disjoint = left >= kept[i + 2] | right <= kept[i] | top >= kept[i + 3] | bottom <= kept[i + 1];
            if ((!disjoint || threshold < 0) && computeOverlap(i, boxes, offset) > threshold) {
                return false;
            }
        }
        System.arraycopy(boxes, offset, kept, 4 * keptCount++, 4);
        return true;
    }

    /** Intersection over union; NaN, which suppresses nothing, if a coordinate is NaN or both boxes are empty. */
    private double computeOverlap(int keptOffset, double[] boxes, int offset) {
        double intersection = 1;
        for (int axis = 0; axis < 2; axis++) {
            double start = Math.max(kept[keptOffset + axis], boxes[offset + axis]);
            double end = Math.min(kept[keptOffset + 2 + axis], boxes[offset + 2 + axis]);
            intersection = precision.round(intersection * Math.max(0, precision.round(end - start)));
        }
        double areas = precision.round(computeArea(kept, keptOffset) + computeArea(boxes, offset));
        return precision.round(intersection / precision.round(areas - intersection));
    }

    private double computeArea(double[] boxes, int offset) {
        return precision.round(precision.round(boxes[offset + 2] - boxes[offset])
                * precision.round(boxes[offset + 3] - boxes[offset + 1]));
    }
}
