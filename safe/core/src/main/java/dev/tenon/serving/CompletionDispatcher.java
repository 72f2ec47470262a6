package dev.tenon.serving;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Completes futures away from the thread that runs batches, because completing one runs the user's callbacks.
 *
 * <p>A virtual thread that is about to enter a callback first starts another for the futures behind it.
 * So a callback that blocks holds up nobody, while quick ones cost a few wake-ups a batch, not one each. Thread-safe.
 */
final class CompletionDispatcher {

    private final Queue<Request> ready = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean isThreadStarting = new AtomicBoolean();
    private final AtomicInteger threads = new AtomicInteger();
    private final List<Future<?>> maybeOpen = new ArrayList<>();

    void send(List<Request> requests) {
        synchronized (maybeOpen) {
            maybeOpen.removeIf(Future::isDone);
            requests.forEach(request -> maybeOpen.add(request.future));
        }
        ready.addAll(requests);
        startThread();
    }

    /** Whether every future that was sent is complete; its callbacks may still be running. */
    boolean allDone() {
        synchronized (maybeOpen) {
            maybeOpen.removeIf(Future::isDone);
            return maybeOpen.isEmpty();
        }
    }

    /** More than a few means that callbacks are blocking. */
    int busyThreads() {
        return threads.get();
    }

    private void startThread() {
        if (!ready.isEmpty() && isThreadStarting.compareAndSet(false, true)) {
            Thread.startVirtualThread(() -> {
                isThreadStarting.set(false);
                completeAll();
            });
        }
    }

    private void completeAll() {
        threads.incrementAndGet();
        try {
            for (Request request = ready.poll(); request != null; request = ready.poll()) {
                startThread();
                request.answer();
            }
        } finally {
            threads.decrementAndGet();
        }
    }
}
