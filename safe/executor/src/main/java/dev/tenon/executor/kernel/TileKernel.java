package dev.tenon.executor.kernel;

import static dev.tenon.executor.kernel.KernelArguments.FIRST;

import dev.tenon.executor.x86.InstructionSet;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Accumulates tiles of up to {@link #TILE_ROWS} rows and {@link #PANEL_COLUMNS} columns in registers: the inner loop of
 * matrix products, convolutions and pooling. The table in {@link KernelArguments} gives each row's offsets, so the rows
 * of a tile can be anywhere. Thread-safe.
 */
public enum TileKernel {
    /** Sums, over taps and depth, an input element times a row of packed weights. */
    PRODUCT,
    /**
     * A plain {@link #PRODUCT} in which half of the pairs of depth steps take one multiplication, {@code (a0 + b1) * (a1
     * + b0)}. It subtracts the surplus {@code a0 * a1 + b0 * b1}, which a {@link RowHeader} and the column terms give.
     * The depth is a multiple of {@link #PAIRED_PERIOD}, and the panels are whole.
     */
    PAIRED_PRODUCT,
    /** A plain product on groups of four unsigned input bytes and four signed weight bytes. The sums are stored as floats. */
    INT8_PRODUCT,
    /** Sums, over taps, the elementwise product of an input row and a row of packed weights. */
    DEPTHWISE,
    /** Sums the input rows of the taps. */
    SUM,
    /** Takes the maximum of the input rows of the taps. */
    MAX;

    public static final int TILE_ROWS = 6;
    public static final int PANEL_VECTORS = Cpu.INSTRUCTION_SET == InstructionSet.AVX2 ? 2 : 4;
    public static final int PANEL_COLUMNS = PANEL_VECTORS * Cpu.LANE_COUNT;

    /**
     * The depth steps in one iteration of a product's loop. Without VNNI, {@link #INT8_PRODUCT} adds that many steps
     * in 16 bits. Its depth is a multiple of this.
     */
    public static final int UNROLL_COUNT = 4;

    /**
     * The depth steps after which {@link #PAIRED_PRODUCT} repeats. Of these four pairs, the even vectors of a panel pair
     * the first and third, and the odd ones the others. The last two subtract, so that the surplus has the mean 0.
     */
    public static final int PAIRED_PERIOD = 2 * UNROLL_COUNT;

    /** The bytes of aligned scratch memory that {@link #INT8_PRODUCT} needs. */
    public static final int SCRATCH_BYTES = TILE_ROWS * PANEL_VECTORS * Cpu.VECTOR_BYTES;

    static final int PREFETCHES_PER_ITERATION = PANEL_VECTORS * Cpu.VECTOR_BYTES / 32;

    static final int INPUT = FIRST;
    static final int OUTPUT = FIRST + 1;
    static final int WEIGHTS = FIRST + 2;
    static final int TABLE_OFFSET = FIRST + 3;
    static final int TILE_COUNT = FIRST + 4;
    static final int COLUMNS_END = FIRST + 5;
    static final int PANEL_SKIP = FIRST + 6;
    static final int OUTER_COUNT = FIRST + 7;
    static final int OUTER_SKIP = FIRST + 8;
    static final int INNER_COUNT = FIRST + 9;
    static final int INNER_SKIP = FIRST + 10;
    static final int WEIGHT_SKIP = FIRST + 11;
    static final int ITERATION_COUNT = FIRST + 12;
    static final int REMAINDER_COUNT = FIRST + 13;
    static final int PREFETCH = FIRST + 14;
    static final int PREFETCH_STEP = FIRST + 15;
    static final int SCRATCH = FIRST + 16;
    static final int ROW_START = FIRST + 17;
    private static final int FIRST_PANEL = FIRST + 18;
    private static final int PANEL_COUNT = FIRST + 19;
    private static final int PANEL_STRIDE = FIRST + 20;
    private static final int COLUMN_COUNT = FIRST + 21;

    private static final int VARIANT_BITS = 7;
    private static final AtomicReferenceArray<MachineCode> VARIANTS =
            new AtomicReferenceArray<>(values().length << VARIANT_BITS);

    /**
     * One axis of a window.
     *
     * @param stride the bytes between the inputs of two taps
     * @param weightStride the rows of packed weights between two taps
     */
    public record Taps(int count, long stride, int weightStride) {
        public static final Taps ONE = new Taps(1, 0, 0);
    }

    /**
     * Consecutive rows of the table that have the same window.
     *
     * @param inputOffset the bytes to add to each row's input
     * @param depth the consecutive 32-bit input elements at each tap of a product; otherwise 1
     * @param firstWeightRow the row of the panel for the first tap; the inner taps have consecutive rows
     * @param accumulates whether the result is added to the output
     * @param prefetchRow the first of the panel's rows to prefetch, which may be beyond it, in the next panel
     */
    public record Segment(
            int firstRow,
            int rowCount,
            long inputOffset,
            Taps outer,
            Taps inner,
            int depth,
            int firstWeightRow,
            boolean accumulates,
            int prefetchRow,
            int prefetchRowCount) {}

    /**
     * Selects consecutive panels of one width for {@link #call}, until another kind of kernel runs. A panel has one row
     * of {@code columnCount} floats, rounded up to whole vectors, for each tap and depth step. The kernels other than
     * products also read whole vectors of the input.
     *
     * @param byteStride the bytes between two panels
     */
    public static void setPanels(KernelArguments arguments, long weights, int count, long byteStride, int columnCount) {
        long[] slots = arguments.slots;
        slots[FIRST_PANEL] = weights;
        slots[PANEL_COUNT] = count;
        slots[PANEL_STRIDE] = byteStride;
        slots[COLUMN_COUNT] = columnCount;
        arguments.setMask(columnCount);
    }

    /** The byte offsets of the floats that precede each input row of {@link #PAIRED_PRODUCT}. */
    public static final class RowHeader {
        /** The row's surplus in even vectors, and then in odd ones. */
        public static final int SURPLUS = -12;
        /** The factor of the row's results. */
        public static final int FACTOR = -4;

        private RowHeader() {}
    }

    /**
     * Sets the scratch memory for {@link #call}; for {@link #PAIRED_PRODUCT}, the surplus of each column. Calls of other
     * kernels overwrite the setting.
     */
    public static void setScratch(KernelArguments arguments, long address) {
        arguments.slots[SCRATCH] = address;
    }

    /** Computes one segment. The offsets in the table are relative to {@code input} and {@code output}. */
    public void call(KernelArguments arguments, Segment segment, long input, long output) {
        long[] slots = arguments.slots;
        int columnCount = (int) slots[COLUMN_COUNT];
        int vectorCount = Math.ceilDiv(columnCount, Cpu.LANE_COUNT);
        long rowBytes = (long) vectorCount * Cpu.VECTOR_BYTES;
        int tileCount = Math.ceilDiv(segment.rowCount, getTileRows());
        int iterationCount = segment.depth / (this == PAIRED_PRODUCT ? PAIRED_PERIOD : UNROLL_COUNT);
        long weightRows =
                this == INT8_PRODUCT ? segment.depth : (long) segment.outer.count * segment.outer.weightStride;
        slots[PANEL_SKIP] = slots[PANEL_STRIDE] - weightRows * rowBytes;
        slots[COLUMNS_END] = slots[PANEL_COUNT] * rowBytes;
        slots[INPUT] = input + segment.inputOffset;
        slots[ROW_START] = input;
        slots[OUTPUT] = output;
        slots[WEIGHTS] = slots[FIRST_PANEL] + segment.firstWeightRow * rowBytes;
        slots[OUTER_COUNT] = segment.outer.count;
        slots[OUTER_SKIP] = segment.outer.stride - segment.inner.count * segment.inner.stride;
        slots[INNER_COUNT] = segment.inner.count;
        slots[INNER_SKIP] = segment.inner.stride - (isProduct() ? (long) segment.depth * Float.BYTES : 0);
        slots[WEIGHT_SKIP] = (segment.outer.weightStride - (long) segment.inner.count * segment.depth) * rowBytes;
        slots[ITERATION_COUNT] = iterationCount;
        slots[REMAINDER_COUNT] = segment.depth % UNROLL_COUNT;
        slots[PREFETCH] =
                slots[FIRST_PANEL] + (slots[PANEL_COUNT] - 1) * slots[PANEL_STRIDE] + segment.prefetchRow * rowBytes;
        slots[PREFETCH_STEP] = 0;
        if (segment.prefetchRowCount > 0 && iterationCount > 0) {
            long prefetchCount = (long) tileCount * segment.outer.count * segment.inner.count * iterationCount;
            long step = Math.ceilDiv(segment.prefetchRowCount * rowBytes, prefetchCount * PREFETCHES_PER_ITERATION);
            slots[PREFETCH_STEP] = Math.min(64, step);
        }
        // Tiles of nearly equal height keep more multipliers busy than full tiles and a short one.
        int height = segment.rowCount / tileCount;
        int tallCount = segment.rowCount - height * tileCount;
        int firstRow = segment.firstRow;
        for (int extra = 1; extra >= 0; extra--) {
            int count = extra == 1 ? tallCount : tileCount - tallCount;
            if (count > 0) {
                slots[TABLE_OFFSET] = (KernelArguments.TABLE + 2L * firstRow) * Long.BYTES;
                slots[TILE_COUNT] = count;
                boolean masked = columnCount % Cpu.LANE_COUNT != 0;
                getVariant(height + extra, vectorCount, masked, segment.accumulates)
                        .call(arguments);
                firstRow += count * (height + extra);
            }
        }
    }

    public boolean isProduct() {
        return this == PRODUCT || this == PAIRED_PRODUCT || this == INT8_PRODUCT;
    }

    /** The most rows in a tile. A paired product needs registers for two rows of weights. */
    public int getTileRows() {
        return this == PAIRED_PRODUCT ? TILE_ROWS - 1 : TILE_ROWS;
    }

    private MachineCode getVariant(int rowCount, int vectorCount, boolean masked, boolean accumulates) {
        int flags = (masked ? 2 : 0) | (accumulates ? 1 : 0);
        int index = (ordinal() << VARIANT_BITS) | (rowCount << 4) | ((vectorCount - 1) << 2) | flags;
        MachineCode code = VARIANTS.get(index);
        if (code == null) {
            // Threads that race here each leave a page mapped.
            code = new MachineCode(assembler ->
                    new TileKernelGenerator(assembler, this, rowCount, vectorCount, masked, accumulates).generate());
            VARIANTS.set(index, code);
        }
        return code;
    }
}
