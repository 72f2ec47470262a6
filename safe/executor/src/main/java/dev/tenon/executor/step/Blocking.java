package dev.tenon.executor.step;

import dev.tenon.executor.kernel.Cpu;
import dev.tenon.executor.kernel.KernelArguments;
import dev.tenon.executor.kernel.TileKernel;

/**
 * Divides the output of a product into tasks: blocks of rows by ranges of panels.
 *
 * @param rowMajor whether consecutive tasks share rows, so that the threads divide the rows and not the weights
 */
record Blocking(int blockCount, int panelCount, int rangeCount, boolean rowMajor, long totalCycles) {
    /** The input of a block, which every panel reads again, should stay in the second-level cache. */
    private static final int BLOCK_BYTES = 192 << 10;

    /** Enough rows to hide the time that the weights take to arrive from memory. */
    private static final int MIN_BLOCK_ROWS = 66;

    /** The output of a task should still be in the cache for its epilogue. */
    private static final int MAX_OUTPUT_FLOATS = 24 << 10;

    private static final int MULTIPLY_ADDS_PER_CYCLE = 2 * Cpu.LANE_COUNT;

    /** The most rows in a block, if each has {@code depth} 32-bit inputs and {@code columnCount} outputs. */
    static int getMaxBlockRows(int depth, int columnCount) {
        int rowCount = Math.min(BLOCK_BYTES / Float.BYTES / depth, MAX_OUTPUT_FLOATS / columnCount);
        return Math.clamp(rowCount, MIN_BLOCK_ROWS, KernelArguments.MAX_TABLE_ROWS / 2);
    }

    /** For {@code rowCount} rows in {@code blockCount} blocks, and {@code groupCount} matrices of {@code layout}. */
    static Blocking of(int rowCount, int blockCount, PanelLayout layout, int groupCount, int threadCount) {
        int panelCount = groupCount * layout.getPanelCount();
        long columnCount = (long) groupCount * layout.columnCount();
        // A few rows take as long as the weights take to load.
        long cycles =
                Math.max(rowCount, TileKernel.TILE_ROWS) * columnCount * (layout.depth() + 8) / MULTIPLY_ADDS_PER_CYCLE;
        long taskCount = Math.min(
                cycles / Frame.MIN_TASK_CYCLES, threadCount == 1 ? 1 : (long) threadCount * Frame.TASKS_PER_THREAD);
        taskCount = Math.max(
                taskCount, Math.max(cycles / Frame.MAX_TASK_CYCLES, rowCount * columnCount / MAX_OUTPUT_FLOATS));
        int rangeCount = Math.clamp(Math.ceilDiv(taskCount, blockCount), 1, panelCount);
        return new Blocking(blockCount, panelCount, rangeCount, rowCount > columnCount, cycles);
    }

    /** Handles one block for the panels from {@code startPanel} up to {@code endPanel}. */
    interface BlockTask {
        void run(ThreadState thread, int block, int startPanel, int endPanel);
    }

    void run(Frame frame, BlockTask task) {
        // Otherwise each thread gets a share of the ranges, and takes it through one block after another.
        int shareCount = rowMajor ? 1 : Math.min(frame.threadCount(), rangeCount);
        int shareLength = rangeCount / shareCount;
        int count = shareCount * shareLength;
        frame.forEach(blockCount * count, totalCycles, (thread, index) -> {
            long range = index / ((long) shareLength * blockCount) * shareLength + index % shareLength;
            int block = index / shareLength % blockCount;
            task.run(thread, block, (int) (range * panelCount / count), (int) ((range + 1) * panelCount / count));
        });
    }
}
