package dev.tenon.serving;

import dev.tenon.RunOptions;
import java.time.Duration;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** How a {@link Batcher} works. Immutable: each {@code with} method returns a changed copy. */
public final class BatchOptions {
    private static final BatchOptions DEFAULTS = new BatchOptions(256, 4096, true, RunOptions.defaults());

    private final int maxRows;
    private final int queueCapacity;
    private final boolean rowCheck;
    final RunOptions run;

    private BatchOptions(int maxRows, int queueCapacity, boolean rowCheck, RunOptions run) {
        this.maxRows = atLeastOne(maxRows, "maxRows");
        this.queueCapacity = atLeastOne(queueCapacity, "queueCapacity");
        this.rowCheck = rowCheck;
        this.run = run;
    }

    /** Batches of up to 256 rows, up to 4,096 waiting requests, the row check on, and no timeout. */
    public static @NotNull BatchOptions defaults() {
        return DEFAULTS;
    }

    /** The most rows that are joined into one call. A request with more runs by itself, whole. */
    public @NotNull BatchOptions withMaxRows(int maxRows) {
        return new BatchOptions(maxRows, queueCapacity, rowCheck, run);
    }

    /** See {@link #withMaxRows}. */
    public int maxRows() {
        return maxRows;
    }

    /** How many requests may wait; the next is refused. */
    public @NotNull BatchOptions withQueueCapacity(int queueCapacity) {
        return new BatchOptions(maxRows, queueCapacity, rowCheck, run);
    }

    /** See {@link #withQueueCapacity}. */
    public int queueCapacity() {
        return queueCapacity;
    }

    /**
     * Whether requests are joined only where an analysis of the graph proves that rows are independent; others run one
     * by one. Turning it off is your assertion that they are.
     */
    public @NotNull BatchOptions withRowCheck(boolean rowCheck) {
        return new BatchOptions(maxRows, queueCapacity, rowCheck, run);
    }

    /** See {@link #withRowCheck}. */
    public boolean rowCheck() {
        return rowCheck;
    }

    /** Stops a call of the model after this long. The wait in the queue doesn't count. */
    public @NotNull BatchOptions withTimeout(@NotNull Duration timeout) {
        return new BatchOptions(maxRows, queueCapacity, rowCheck, run.withTimeout(timeout));
    }

    /** See {@link #withTimeout}. */
    public @Nullable Duration timeout() {
        return run.timeout();
    }

    private static int atLeastOne(int value, String name) {
        if (value < 1) {
            throw new IllegalArgumentException(name + " must be at least 1, but is " + value);
        }
        return value;
    }
}
