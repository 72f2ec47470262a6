package dev.tenon.scheduler;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.function.Predicate;
import org.jetbrains.annotations.Nullable;

/**
 * The calls that wait for a worker: round robin among workloads, and in order of arrival within each. Not thread-safe.
 *
 * <p>Under overload the oldest call is about to time out, so serving it would waste the worker. A call that probably
 * can't finish in time is therefore served only when no other of its workload waits, and then the newest first.
 */
final class CallQueue {
    /** What a call can lose to the threads that bring the overload. */
    private static final long PREEMPTION_NANOS = 10_000_000;

    private record Lane(SequencedSet<QueuedCall<?>> timely, SequencedSet<QueuedCall<?>> late) {
        QueuedCall<?> removeNext() {
            while (!timely.isEmpty()) {
                QueuedCall<?> call = timely.removeFirst();
                if (call.getRemainingNanos() > 2 * call.estimateNanos() + PREEMPTION_NANOS) {
                    return call;
                }
                late.add(call);
            }
            return late.removeLast();
        }

        boolean isEmpty() {
            return timely.isEmpty() && late.isEmpty();
        }
    }

    private final SequencedMap<Workload, Lane> lanes = new LinkedHashMap<>();
    private int size;

    int size() {
        return size;
    }

    void add(QueuedCall<?> call) {
        lanes.computeIfAbsent(call.workload, _ -> new Lane(new LinkedHashSet<>(), new LinkedHashSet<>()))
                .timely()
                .add(call);
        size++;
    }

    boolean remove(QueuedCall<?> call) {
        Lane lane = lanes.get(call.workload);
        if (lane == null || !(lane.timely().remove(call) || lane.late().remove(call))) {
            return false;
        }
        size--;
        if (lane.isEmpty()) {
            lanes.remove(call.workload);
        }
        return true;
    }

    /** The next call of the first workload that {@code filter} accepts, or null if there is none. */
    @Nullable
    QueuedCall<?> poll(Predicate<Workload> filter) {
        for (Map.Entry<Workload, Lane> entry : lanes.entrySet()) {
            Workload workload = entry.getKey();
            Lane lane = entry.getValue();
            if (filter.test(workload)) {
                QueuedCall<?> call = lane.removeNext();
                size--;
                var _ = lane.isEmpty() ? lanes.remove(workload) : lanes.putLast(workload, lane);
                return call;
            }
        }
        return null;
    }
}
