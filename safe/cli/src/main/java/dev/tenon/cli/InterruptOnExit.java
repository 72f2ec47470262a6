package dev.tenon.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** While open, turns Ctrl-C into an interrupt of the current thread, so that it can remove an unfinished file. */
final class InterruptOnExit implements AutoCloseable {
    private static final long TIMEOUT_SECONDS = 5;

    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    InterruptOnExit() {
        Thread worker = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!closed.isDone()) {
                worker.interrupt();
                closed.completeOnTimeout(false, TIMEOUT_SECONDS, TimeUnit.SECONDS)
                        .join();
            }
        }));
    }

    @Override
    public void close() {
        closed.complete(true);
    }
}
