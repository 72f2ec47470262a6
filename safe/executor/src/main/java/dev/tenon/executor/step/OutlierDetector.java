package dev.tenon.executor.step;

import dev.tenon.executor.expression.Expression;
import dev.tenon.executor.expression.Operation;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.kernel.RowKernel;
import dev.tenon.executor.kernel.RowKernel.Output;
import dev.tenon.executor.kernel.RowKernel.Reduction;
import dev.tenon.executor.memory.Memory;
import java.util.List;

/** Finds whether a dense image has a value that is not finite, near overflow, or far above the image's others. */
final class OutlierDetector {
    /** Gives the largest magnitude in each row, and the sum of the magnitudes. */
    static final RowKernel MEASURE = RowKernel.of(
            List.of(
                    new Output(Operation.ABS.of(new Expression.Input(0)), Reduction.MAX),
                    new Output(Operation.ABS.of(new Expression.Input(0)), Reduction.SUM)),
            1,
            0);

    private static final double MAX_MAGNITUDE = 1e12;
    /** Of the largest magnitude to the mean one. Sparse activations of trained networks stay below it. */
    private static final double MAX_RATIO = 1000;

    private final View images;
    private final int rowCount;

    OutlierDetector(View images) {
        this.images = images;
        rowCount = images.size(0) * images.size(1);
    }

    boolean detect(Frame frame) {
        int rowLength = images.elementCount() / rowCount;
        long rowBytes = (long) rowLength * Float.BYTES;
        long statistics = frame.shared();
        frame.forRanges(rowCount, null, rowLength / 6, Integer.MAX_VALUE, (thread, start, end) -> {
            long own = statistics + (long) start * Long.BYTES;
            thread.arguments().setOperand(0, frame.locate(images) + start * rowBytes, rowBytes);
            thread.arguments().setOperand(1, own, Long.BYTES).setOperand(2, own + Float.BYTES, Long.BYTES);
            MEASURE.call(thread.arguments(), end - start, rowLength);
        });
        for (int first = 0; first < rowCount; first += images.size(1)) {
            double largest = 0;
            double sum = 0;
            for (long row = first; row < first + images.size(1); row++) {
                largest = Math.max(largest, Memory.getFloat(statistics + row * Long.BYTES));
                sum += Memory.getFloat(statistics + row * Long.BYTES + Float.BYTES);
            }
            if (Double.isNaN(sum) || largest > Math.min(MAX_MAGNITUDE, MAX_RATIO * sum / rowLength / images.size(1))) {
                return true;
            }
        }
        return false;
    }

    long getSharedBytes() {
        return (long) rowCount * Long.BYTES;
    }
}
