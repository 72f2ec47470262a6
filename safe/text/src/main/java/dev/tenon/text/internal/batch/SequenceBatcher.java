package dev.tenon.text.internal.batch;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/**
 * Merges the requests that wait while the model is busy into one call. Thread-safe.
 *
 * <p>It has no thread and no delay. The caller whose request is first in the queue runs a batch as soon as fewer than
 * {@code maxRunningCount} are running, and takes the requests behind it along.
 */
final class SequenceBatcher {
    private final Function<Batch, Tensor> model;
    private final int maxRunningCount;
    private final ReentrantLock lock = new ReentrantLock();
    private final LinkedHashSet<Request> queue = new LinkedHashSet<>();
    private int runningCount;

    /** @param model returns a row for each sequence */
    SequenceBatcher(Function<Batch, Tensor> model, int maxRunningCount) {
        this.model = model;
        this.maxRunningCount = maxRunningCount;
    }

    /** The mutable fields are guarded by the lock. */
    private final class Request {
        final Batch sequences;
        final Condition stateChanged = lock.newCondition();

        @Nullable
        Tensor rows;
        /** Set if a shared call has failed: the request then runs alone, so that a failure reaches only its cause. */
        boolean mustRunAlone;
        /** Set once its caller has left. */
        boolean isAbandoned;

        Request(Batch sequences) {
            this.sequences = sequences;
        }
    }

    /** Returns a row for each sequence. An interrupt ends the wait in the queue. */
    Tensor run(Batch sequences) {
        Request request = new Request(sequences);
        lock.lock();
        try {
            queue.add(request);
            while (request.rows == null) {
                if (runningCount < maxRunningCount && !queue.isEmpty() && queue.getFirst() == request) {
                    runFirstRequests();
                } else {
                    request.stateChanged.await();
                }
            }
            return request.rows;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TenonException(ErrorCode.CANCELLED, "cancelled while waiting in the model's queue", e);
        } finally {
            request.isAbandoned = true;
            queue.remove(request);
            signalFirst();
            lock.unlock();
        }
    }

    /** Called with the lock, which it releases while the model runs. */
    private void runFirstRequests() {
        Batch batch = new Batch();
        List<Request> requests = new ArrayList<>();
        do {
            requests.add(queue.removeFirst());
            batch.addAll(requests.getLast().sequences);
        } while (!queue.isEmpty()
                && !requests.getFirst().mustRunAlone
                && !queue.getFirst().mustRunAlone
                && batch.canAdd(queue.getFirst().sequences));
        runningCount++;
        signalFirst();
        Tensor rows = null;
        lock.unlock();
        try {
            rows = model.apply(batch);
        } catch (RuntimeException e) {
            if (requests.size() == 1) {
                throw e;
            }
        } finally {
            lock.lock();
            runningCount--;
            if (rows == null) {
                requeue(requests);
            } else {
                distribute(rows, requests);
            }
        }
    }

    private void requeue(List<Request> requests) {
        for (Request request : requests.reversed()) {
            request.mustRunAlone = true;
            if (!request.isAbandoned) {
                queue.addFirst(request);
            }
        }
    }

    private static void distribute(Tensor rows, List<Request> requests) {
        int start = 0;
        for (Request request : requests) {
            int end = start + request.sequences.sequences().size();
            request.rows = requests.size() == 1 ? rows : rows.slice(start, end);
            request.stateChanged.signal();
            start = end;
        }
    }

    private void signalFirst() {
        if (!queue.isEmpty()) {
            queue.getFirst().stateChanged.signal();
        }
    }
}
