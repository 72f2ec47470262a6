package dev.tenon.executor.step;

import static dev.tenon.executor.kernel.TileKernel.PANEL_COLUMNS;
import static dev.tenon.executor.kernel.TileKernel.UNROLL_COUNT;

import dev.tenon.executor.graph.View;
import dev.tenon.executor.graph.WeightStore;
import dev.tenon.executor.kernel.Cpu;
import dev.tenon.executor.memory.Memory;
import dev.tenon.executor.x86.InstructionSet;
import java.util.List;

/**
 * A linear layer's weight in signed bytes, with one scale for each output channel. A 32-bit element of a panel holds one
 * input channel from each quarter of the depth.
 *
 * <p>Without VNNI, the kernel adds eight products in 16 bits. The scale is then chosen so that the positive weights of
 * each such group sum to at most 128, and the negative ones likewise, so no input can overflow that sum.
 *
 * @param scales the address of each output channel's scale
 * @param sums the address of each output channel's sum of quantized weights
 */
record Int8Weights(PanelLayout layout, long panels, long scales, long sums) {
    static final int QUARTER_COUNT = 4;

    private static final int GROUP_SIZE = 2 * UNROLL_COUNT;
    private static final int MAX_GROUP_SUM = Short.MAX_VALUE / 255;

    /** Quantizes {@code [columns, depth]} once for the model. Its values are finite, and its depth is a multiple of 4. */
    static Int8Weights quantize(View weight, WeightStore store) {
        return store.derive(List.of(Int8Weights.class, weight), Int8Weights.class, weight, () -> {
            int depth = (int) Memory.alignUp(weight.size(1) / QUARTER_COUNT, UNROLL_COUNT);
            PanelLayout layout = new PanelLayout(depth, weight.size(0));
            long vectorBytes = (long) weight.size(0) * Float.BYTES;
            Int8Weights result = new Int8Weights(
                    layout,
                    store.allocate(layout.getByteCount()),
                    store.allocate(vectorBytes),
                    store.allocate(vectorBytes));
            store.forEach(weight, layout.getPanelCount(), (_, panel) -> result.fillPanel(weight, panel));
            return result;
        });
    }

    private void fillPanel(View weight, int panel) {
        int rowBytes = (int) layout.getRowBytes(panel);
        byte[] bytes = new byte[Math.multiplyExact(layout.depth(), rowBytes)];
        float[] values = new float[layout.depth() * QUARTER_COUNT];
        int[] levels = new int[values.length];
        int quarterLength = weight.size(1) / QUARTER_COUNT;
        long stride = weight.byteStride(1);
        for (int column = 0; column < layout.countColumns(panel, panel + 1); column++) {
            long channel = (long) panel * PANEL_COLUMNS + column;
            long source = weight.locate(0) + channel * weight.byteStride(0);
            for (int quarter = 0; quarter < QUARTER_COUNT; quarter++) {
                for (int step = 0; step < quarterLength; step++) {
                    values[getGroupedIndex(step, quarter)] =
                            Memory.getFloat(source + (quarter * quarterLength + step) * stride);
                }
            }
            float scale = quantizeChannel(values, levels);
            long sum = 0;
            for (int step = 0; step < quarterLength; step++) {
                for (int quarter = 0; quarter < QUARTER_COUNT; quarter++) {
                    int level = levels[getGroupedIndex(step, quarter)];
                    bytes[step * rowBytes + column * QUARTER_COUNT + quarter] = (byte) level;
                    sum += level;
                }
            }
            Memory.setFloat(scales + channel * Float.BYTES, scale);
            Memory.setFloat(sums + channel * Float.BYTES, (float) sum);
        }
        Memory.write(bytes, panels + panel * layout.getPanelBytes());
    }

    /** An order in which the weights that share a 16-bit sum are consecutive. */
    private static int getGroupedIndex(int step, int quarter) {
        return (step / UNROLL_COUNT * 2 + quarter / 2) * GROUP_SIZE + step % UNROLL_COUNT * 2 + quarter % 2;
    }

    /** Fills {@code levels}, and returns the scale. */
    private static float quantizeChannel(float[] values, int[] levels) {
        boolean limitsGroups = Cpu.INSTRUCTION_SET != InstructionSet.AVX512_VNNI;
        double scale = Float.MIN_NORMAL;
        for (int start = 0; start < values.length; start += GROUP_SIZE) {
            double sum = 0;
            double magnitudes = 0;
            float largest = 0;
            for (int i = start; i < start + GROUP_SIZE; i++) {
                sum += values[i];
                magnitudes += Math.abs(values[i]);
                largest = Math.max(largest, Math.abs(values[i]));
            }
            double largerSide = (magnitudes + Math.abs(sum)) / 2;
            scale = Math.max(
                    scale, Math.max(largest / (double) Byte.MAX_VALUE, limitsGroups ? largerSide / MAX_GROUP_SUM : 0));
        }
        double inverse = 1 / scale;
        for (int start = 0; start < values.length; start += GROUP_SIZE) {
            int magnitudes = 0;
            for (int i = start; i < start + GROUP_SIZE; i++) {
                levels[i] = (int) Math.rint(values[i] * inverse);
                magnitudes += Math.abs(levels[i]);
            }
            if (limitsGroups && magnitudes > MAX_GROUP_SUM) {
                limitGroup(levels, start, 1);
                limitGroup(levels, start, -1);
            }
        }
        return (float) scale;
    }

    /** Takes back what rounding added to the sum of a group's levels of one sign. */
    private static void limitGroup(int[] levels, int start, int sign) {
        int excess = -MAX_GROUP_SUM;
        for (int i = start; i < start + GROUP_SIZE; i++) {
            excess += Math.max(0, sign * levels[i]);
        }
        for (int i = start; i < start + GROUP_SIZE && excess > 0; i++) {
            if (sign * levels[i] > 0) {
                levels[i] -= sign;
                excess--;
            }
        }
    }
}
