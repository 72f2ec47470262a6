package dev.tenon.serving;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.ErrorCode;
import dev.tenon.ModelFunction;
import dev.tenon.Outputs;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.support.Daemons;
import dev.tenon.support.Failures;
import dev.tenon.support.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jetbrains.annotations.NotNull;

/**
 * Joins concurrent requests along their first axis, runs them as one call, and gives each its own rows of the result.
 *
 * <p>A batch is whatever arrived while the last one ran, so a lone request never waits for company. Only requests whose
 * other dimensions and scalars agree share a batch, and a bad request fails alone. A function that may mix rows
 * runs unbatched: see {@link BatchOptions#withRowCheck}.
 *
 * <p>Thread-safe. It doesn't own its model or slot: close the batcher first.
 */
public final class Batcher implements AutoCloseable {
    private static final long IDLE_SECONDS = 60;
    private static final long POLL_NANOS = 10_000;
    private static final long MAX_PAUSE_NANOS = 500_000;
    private static final int MIN_BLOCKED_CALLBACKS = 256;

    private final BatchTarget target;
    private final BatchOptions options;
    private final String label;
    private final Set<String> sharedInputs;
    private final CompletionDispatcher completions = new CompletionDispatcher();
    /** Always the same thread while there is work, because the runtimes keep pools and caches for each thread. */
    private final ThreadPoolExecutor worker = new ThreadPoolExecutor(
            0, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Daemons.named("tenon-batcher-"));

    /** Also the lock for the fields below. */
    private final RequestQueue queue = new RequestQueue();

    private boolean closed;
    private boolean working;
    private long requests;
    private long batches;
    private long rejected;

    /** A batch counts when it starts; if it is split, so does each call after the first. */
    private boolean isBatchCounted;

    /** How many requests will wait once the callers of the last batch have each sent another. */
    private int expectedCount;

    private Batcher(BatchTarget target, BatchOptions options) {
        this.target = target;
        this.options = options;
        this.label = "Batcher of " + Names.quote(target.function().name());
        this.sharedInputs = Request.sharedInputs(target.function().inputs());
    }

    /**
     * Batches calls of one function.
     *
     * @throws IllegalArgumentException if it changes state, or its signature has no batch axis in and out
     */
    public static @NotNull Batcher open(@NotNull ModelFunction function) {
        return open(function, BatchOptions.defaults());
    }

    /** Like {@link #open(ModelFunction)}, with options. */
    public static @NotNull Batcher open(@NotNull ModelFunction function, @NotNull BatchOptions options) {
        BatchRunner runner = new BatchRunner(requireNonNull(function, "function"), requireNonNull(options, "options"));
        return new Batcher(new BatchTarget.Fixed(runner), options);
    }

    /** Batches calls of the default function of whichever model the slot holds. */
    public static @NotNull Batcher open(@NotNull ModelSlot slot) {
        return open(slot, BatchOptions.defaults());
    }

    /** Like {@link #open(ModelSlot)}, with options. */
    public static @NotNull Batcher open(@NotNull ModelSlot slot, @NotNull BatchOptions options) {
        return open(slot, requireNonNull(slot, "slot").current().defaultName(), options);
    }

    /** Like {@link #open(ModelSlot)}, for the function of that name. */
    public static @NotNull Batcher open(
            @NotNull ModelSlot slot, @NotNull String function, @NotNull BatchOptions options) {
        return new Batcher(
                new BatchTarget.InSlot(
                        requireNonNull(slot, "slot"),
                        requireNonNull(function, "function"),
                        requireNonNull(options, "options")),
                options);
    }

    /**
     * Queues a request of any number of rows, and never blocks. Cancelling the future takes it out of the queue.
     *
     * <p>Every error arrives through the future: {@link IllegalArgumentException} for bad inputs,
     * {@link IllegalStateException} after close, and {@link TenonException} if the model fails or, with
     * {@link ErrorCode#RESOURCE_EXHAUSTED}, the queue is full. Callbacks on the future may block, submit and close.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // the stage only cleans up
    public @NotNull CompletableFuture<@NotNull Outputs> submit(@NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        try {
            Map<String, Tensor> copy = new LinkedHashMap<>(requireNonNull(inputs, "inputs"));
            target.function().check(copy);
            Request request = new Request(copy, sharedInputs);
            enqueue(request);
            request.future.whenComplete((outputs, failure) -> {
                if (failure != null) {
                    withdraw(request);
                }
            });
            return request.future;
        } catch (IllegalArgumentException | IllegalStateException | TenonException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Submits a request and waits for it, throwing what {@link #submit} reports. */
    public @NotNull Outputs run(@NotNull Map<@NotNull String, @NotNull Tensor> inputs) {
        CompletableFuture<Outputs> result = submit(inputs);
        try {
            return result.get();
        } catch (InterruptedException e) {
            result.cancel(false);
            Thread.currentThread().interrupt();
            throw new TenonException(ErrorCode.CANCELLED, label + ": the calling thread was interrupted", e);
        } catch (ExecutionException e) {
            throw Failures.rethrow(e);
        }
    }

    /** The counts at this moment. */
    public @NotNull BatchStats stats() {
        synchronized (queue) {
            return new BatchStats(queue.size(), requests, batches, rejected, target.getUnbatchedReason());
        }
    }

    /** Refuses new requests, and returns when the future of every accepted one is complete, even if interrupted. */
    @Override
    public void close() {
        boolean interrupted = false;
        synchronized (queue) {
            closed = true;
            while (working) {
                try {
                    queue.wait();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        // Polled, because to wait on a future is to queue up behind its callbacks, and the caller may be one of them.
        while (!completions.allDone()) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(POLL_NANOS);
        }
        worker.shutdown();
        target.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public @NotNull String toString() {
        return label;
    }

    private void enqueue(Request request) {
        synchronized (queue) {
            if (closed) {
                throw new IllegalStateException(label + " is closed");
            }
            if (queue.size() >= options.queueCapacity()) {
                throw reject("the queue is full, with " + queue.size() + " requests waiting");
            }
            if (completions.busyThreads() > Math.max(MIN_BLOCKED_CALLBACKS, options.queueCapacity())) {
                throw reject("the callbacks of " + completions.busyThreads() + " earlier requests are still running");
            }
            if (!working) {
                worker.execute(this::work);
                working = true;
            }
            queue.add(request);
        }
    }

    private TenonException reject(String reason) {
        rejected++;
        return new TenonException(ErrorCode.RESOURCE_EXHAUSTED, label + ": " + reason);
    }

    private void withdraw(Request request) {
        synchronized (queue) {
            queue.remove(request);
        }
    }

    private void work() {
        for (List<Request> batch = next(); !batch.isEmpty(); batch = next()) {
            long start = System.nanoTime();
            try {
                target.run(batch, this::finish);
            } catch (Throwable e) {
                batch.forEach(request -> request.fail(e));
                finish(batch);
            }
            long took = System.nanoTime() - start;
            if (batch.size() > 1) {
                pause(Math.min(took / 3, MAX_PAUSE_NANOS), expectedCount);
            }
        }
    }

    private void finish(List<Request> finished) {
        synchronized (queue) {
            batches += isBatchCounted ? 0 : 1;
            isBatchCounted = false;
            expectedCount = Math.min(queue.size() + finished.size(), options.maxRows());
        }
        completions.send(finished);
    }

    /**
     * Leaves the cores to the callers of a joined batch while they take their answers and, as a rule, send their next
     * requests. Otherwise they would preempt the next batch's threads, and form two half-sized batches for ever.
     */
    private void pause(long nanos, int untilWaiting) {
        long end = System.nanoTime() + nanos;
        while (stats().waiting() < untilWaiting && end - System.nanoTime() > 0) {
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    /** The next batch; an empty one ends the work until the next request. */
    private List<Request> next() {
        synchronized (queue) {
            if (queue.size() == 0) {
                working = false;
                queue.notifyAll();
                return List.of();
            }
            List<Request> batch = queue.take(options.maxRows());
            requests += batch.size();
            batches++;
            isBatchCounted = true;
            return batch;
        }
    }
}
