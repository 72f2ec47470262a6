package dev.tenon.scheduler;

import dev.tenon.support.Failures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import org.jetbrains.annotations.Nullable;

/**
 * A call that runs on a worker. Whoever waits for it is released at the deadline even while one long operation is
 * running; the runtime is told to stop, and does so at its next check.
 */
final class QueuedCall<T> {
    private static final long LOCK_POLL_MILLIS = 10;

    final Workload workload;
    private final long inputSize;
    private final long timeoutNanos;
    private final Task<T> task;
    private final boolean isCancellable;
    private final long creationTime = System.nanoTime();
    private final Cancellation cancellation = new Cancellation();
    private final CompletableFuture<T> result = new CompletableFuture<>();

    QueuedCall(Workload workload, long inputSize, @Nullable Duration timeout, Task<T> task, boolean isCancellable) {
        this.workload = workload;
        this.inputSize = inputSize;
        this.timeoutNanos = timeout == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(timeout);
        this.task = task;
        this.isCancellable = isCancellable;
    }

    T await() {
        enqueue();
        try {
            return isCancellable ? result.get(getRemainingNanos(), TimeUnit.NANOSECONDS) : result.join();
        } catch (TimeoutException _) {
            abandon();
            throw createTimeoutException();
        } catch (InterruptedException e) {
            abandon();
            Thread.currentThread().interrupt();
            throw workload.createException(Rejection.Reason.CANCELLED, "the calling thread was interrupted");
        } catch (ExecutionException | CompletionException e) {
            throw Failures.rethrow(e);
        }
    }

    /** The user's future is apart from {@link #result}, so that no callback runs on a worker or on the timer. */
    @SuppressWarnings("FutureReturnValueIgnored") // the stages only forward and clean up
    CompletableFuture<T> submit() {
        CompletableFuture<T> future = new CompletableFuture<>();
        result.whenComplete((value, failure) -> Thread.startVirtualThread(() -> {
            var _ = failure == null ? future.complete(value) : future.completeExceptionally(failure);
        }));
        future.whenComplete((_, _) -> {
            if (!result.isDone()) {
                abandon();
            }
        });
        try {
            enqueue();
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
        if (timeoutNanos != Long.MAX_VALUE) {
            Future<?> timer = Timers.schedule(getRemainingNanos(), () -> {
                if (result.completeExceptionally(createTimeoutException())) {
                    Thread.startVirtualThread(this::abandon);
                }
            });
            future.whenComplete((_, _) -> timer.cancel(false));
        }
        return future;
    }

    long estimateNanos() {
        return workload.estimateNanos(inputSize);
    }

    long getRemainingNanos() {
        return timeoutNanos - (System.nanoTime() - creationTime);
    }

    /** Runs on a worker, and returns the action that publishes the outcome. */
    Runnable execute() {
        try {
            T value = runLocked();
            return () -> result.complete(value);
        } catch (Throwable e) {
            return () -> result.completeExceptionally(e);
        } finally {
            task.release();
        }
    }

    /** The last check before the task runs. */
    Cancellation start() {
        if (getRemainingNanos() <= 0) {
            throw createTimeoutException();
        }
        if (cancellation.isCancelled()) {
            throw workload.createException(Rejection.Reason.CANCELLED, "cancelled before it started");
        }
        return isCancellable ? cancellation : Cancellation.NEVER;
    }

    private T runLocked() throws InterruptedException {
        Lock lock = workload.lock;
        if (lock == null) {
            return CoreAllocator.run(workload, inputSize, task, this);
        }
        while (!lock.tryLock(LOCK_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            start();
        }
        try {
            return CoreAllocator.run(workload, inputSize, task, this);
        } finally {
            lock.unlock();
        }
    }

    private void enqueue() {
        boolean isAccepted = false;
        try {
            isAccepted = WorkerPool.INSTANCE.offer(this);
        } finally {
            if (!isAccepted) {
                task.release();
            }
        }
        if (!isAccepted) {
            throw workload.createException(
                    Rejection.Reason.QUEUE_FULL,
                    "the queue is full, with " + WorkerPool.QUEUE_CAPACITY + " calls waiting");
        }
    }

    private void abandon() {
        cancellation.cancel();
        if (WorkerPool.INSTANCE.remove(this)) {
            task.release();
        }
    }

    private RuntimeException createTimeoutException() {
        return workload.createException(
                Rejection.Reason.TIMED_OUT, "timed out after " + TimeUnit.NANOSECONDS.toMillis(timeoutNanos) + " ms");
    }
}
