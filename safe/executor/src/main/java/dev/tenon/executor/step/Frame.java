package dev.tenon.executor.step;

import dev.tenon.Tensor;
import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.View;
import dev.tenon.executor.thread.ThreadTeam;
import java.util.BitSet;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The memory, inputs and threads of one call. Only the calling thread changes it, and only between loops. */
public final class Frame {
    /** Below this many cycles, handing work to another thread takes longer than doing it. */
    static final long MIN_TASK_CYCLES = 12_000;

    /** Keeps each call of a kernel short, and the threads' last tasks close together. */
    static final long MAX_TASK_CYCLES = 1_000_000;

    static final int TASKS_PER_THREAD = 8;

    private final long arena;
    private final long shared;
    private final List<Tensor> inputs;
    private final ThreadState[] threads;
    private final ThreadTeam team;
    private @Nullable RowDemand demand;
    private @Nullable Object sharedContents;

    /** One iteration of a loop. */
    interface IndexTask {
        void run(ThreadState thread, int index);
    }

    /** The iterations from {@code start} up to {@code end}, of which there is at least one. */
    interface RangeTask {
        void run(ThreadState thread, int start, int end);
    }

    /** {@code shared} is the address of the shared scratch memory. */
    public Frame(long arena, long shared, List<Tensor> inputs, ThreadState[] threads, ThreadTeam team) {
        this.arena = arena;
        this.shared = shared;
        this.inputs = inputs;
        this.threads = threads;
        this.team = team;
    }

    /** Lets the following steps skip the rows that {@code demand} does not have. */
    public void setDemand(RowDemand demand) {
        this.demand = demand;
    }

    public long locate(View view) {
        return view.locate(arena);
    }

    long locate(Buffer output) {
        return arena + output.location();
    }

    long shared() {
        return shared;
    }

    /**
     * Precedes a step's use of the shared memory. Returns whether that already holds {@code contents}, as when the
     * projections of attention prepare the same rows.
     */
    boolean claimShared(Object contents) {
        boolean isPresent = contents.equals(sharedContents);
        sharedContents = contents;
        return isPresent;
    }

    Tensor getInput(int index) {
        return inputs.get(index);
    }

    int threadCount() {
        return team.threadCount();
    }

    @Nullable
    RowDemand demand() {
        return demand;
    }

    /** The rows of {@code output} that are needed, seen as a matrix of {@code columnCount}; null for all. */
    @Nullable
    BitSet findLiveRows(Buffer output, int columnCount) {
        return demand == null ? null : demand.findRows(output, columnCount);
    }

    /** Runs {@code count} tasks, on several threads if their {@code totalCycles} are worth it. */
    void forEach(int count, long totalCycles, IndexTask task) {
        if (totalCycles < 2 * MIN_TASK_CYCLES) {
            for (int i = 0; i < count; i++) {
                task.run(threads[0], i);
            }
        } else {
            team.run(count, (index, threadIndex) -> task.run(threads[threadIndex], index));
        }
    }

    /** Divides {@code count} items into ranges of at most {@code maxLength}, leaving out those not in {@code live}. */
    void forRanges(int count, @Nullable BitSet live, long itemCycles, int maxLength, RangeTask task) {
        long cycles = Math.max(1, itemCycles);
        long taskCycles = Math.clamp(
                count * cycles / ((long) threadCount() * TASKS_PER_THREAD), MIN_TASK_CYCLES, MAX_TASK_CYCLES);
        int length = Math.clamp(taskCycles / cycles, 1, maxLength);
        forEach(Math.ceilDiv(count, length), count * cycles, (thread, index) -> {
            int start = index * length;
            int end = start + Math.min(length, count - start);
            if (live == null) {
                task.run(thread, start, end);
                return;
            }
            for (int row = live.nextSetBit(start); row >= 0 && row < end; ) {
                int runEnd = Math.min(end, live.nextClearBit(row));
                task.run(thread, row, runEnd);
                row = live.nextSetBit(runEnd);
            }
        });
    }
}
