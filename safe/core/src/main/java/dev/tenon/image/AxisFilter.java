package dev.tenon.image;

import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Resizes one axis of 8-bit samples, and keeps a centered window of the result. Immutable.
 *
 * <p>The weights are fixed-point numbers and each axis is rounded to 8 bits, because Pillow's are.
 */
final class AxisFilter {
    private static final int FRACTION_BITS = 22;
    private static final int[] NO_WEIGHTS = {};

    /** For each index in the window: the first source index that it reads. */
    private final int[] starts;
    /** For each index in the window: the weights of consecutive source samples; none where it is padding. */
    private final int[][] weights;

    AxisFilter(Interpolation interpolation, int sourceSize, long resizedSize, int windowSize) {
        starts = new int[windowSize];
        weights = new int[windowSize][];
        double margin = (resizedSize - windowSize) / 2.0;
        // torchvision rounds a crop's margin to even, and a padding's down.
        long windowStart = (long) (margin < 0 ? margin : Math.rint(margin));
        double scale = (double) sourceSize / resizedSize;
        for (int i = 0; i < windowSize; i++) {
            long index = windowStart + i;
            double center = (index + 0.5) * scale;
            if (index < 0 || index >= resizedSize) {
                weights[i] = NO_WEIGHTS;
            } else if (interpolation == Interpolation.NEAREST || sourceSize == resizedSize) {
                starts[i] = Math.min((int) center, sourceSize - 1);
                weights[i] = new int[] {1 << FRACTION_BITS};
            } else {
                double width = Math.max(scale, 1);
                double radius = interpolation == Interpolation.BILINEAR ? width : 2 * width;
                starts[i] = Math.max((int) (center - radius + 0.5), 0);
                int end = Math.min((int) (center + radius + 0.5), sourceSize);
                weights[i] = computeWeights(interpolation, starts[i] + 0.5 - center, width, end - starts[i]);
            }
        }
    }

    int getWindowSize() {
        return starts.length;
    }

    /** The first source index that an index of the window reads. */
    int getStart(int index) {
        return starts[index];
    }

    /** Filters a row of interleaved channels. */
    byte[] filterRow(int[] samples, int channelCount) {
        byte[] result = new byte[starts.length * channelCount];
        for (int i = 0; i < starts.length; i++) {
            int[] taps = weights[i];
            for (int channel = 0; channel < channelCount; channel++) {
                int first = starts[i] * channelCount + channel;
                int sum = 0;
                for (int tap = 0; tap < taps.length; tap++) {
                    sum += taps[tap] * samples[first + tap * channelCount];
                }
                result[i * channelCount + channel] = (byte) roundToSample(sum);
            }
        }
        return result;
    }

    /** Fills {@code samples} with row {@code index} of the window. */
    void filterColumns(int index, IntFunction<byte[]> sourceRows, int[] samples) {
        Arrays.fill(samples, 0);
        for (int tap = 0; tap < weights[index].length; tap++) {
            byte[] row = sourceRows.apply(starts[index] + tap);
            int weight = weights[index][tap];
            for (int i = 0; i < samples.length; i++) {
                samples[i] += weight * (row[i] & 0xff);
            }
        }
        Arrays.setAll(samples, i -> roundToSample(samples[i]));
    }

    private static int roundToSample(int sum) {
        return Math.clamp((sum + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS, 0, 255);
    }

    private static int[] computeWeights(Interpolation interpolation, double firstOffset, double width, int count) {
        double[] values = new double[count];
        Arrays.setAll(values, tap -> evaluateFilter(interpolation, Math.abs(firstOffset + tap) / width));
        double total = Arrays.stream(values).sum();
        return Arrays.stream(values)
                .mapToInt(value -> (int) Math.round(value / total * (1 << FRACTION_BITS)))
                .toArray();
    }

    private static double evaluateFilter(Interpolation interpolation, double distance) {
        if (interpolation == Interpolation.BILINEAR) {
            return Math.max(0, 1 - distance);
        }
        if (distance < 1) {
            return 1 + distance * distance * (1.5 * distance - 2.5);
        }
        return distance < 2 ? -0.5 * (distance - 1) * (distance - 2) * (distance - 2) : 0;
    }
}
