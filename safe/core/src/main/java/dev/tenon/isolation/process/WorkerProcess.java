package dev.tenon.isolation.process;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.isolation.protocol.Connection;
import dev.tenon.isolation.protocol.MessageReader;
import dev.tenon.isolation.protocol.MessageWriter;
import dev.tenon.isolation.protocol.RemoteFailure;
import dev.tenon.isolation.protocol.WorkerFiles;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.support.Daemons;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** One worker process, from its start to its exit. Thread-safe. No method responds to interrupts. */
public final class WorkerProcess {
    private static final ThreadFactory MONITORS = Daemons.named("tenon-monitor-");
    private static final ThreadFactory OUTPUT_READERS = Daemons.named("tenon-output-");

    /** How long the exit may trail a broken connection, and the end of the output trail the exit. */
    private static final long EXIT_TIMEOUT_MILLIS = 5000;

    private final long cancelGraceMillis = Long.getLong("tenon.worker.cancelGraceMillis", 1000);
    private final Process process;
    private final ConnectionPool connections;
    private final WorkerMonitor monitor;
    private final AtomicReference<WorkerExit> killReason = new AtomicReference<>();
    private final CompletableFuture<WorkerExit> exit = new CompletableFuture<>();
    private final CountDownLatch exitLatch = new CountDownLatch(1);

    private WorkerProcess(Process process, WorkerFiles files, long memoryLimit) {
        this.process = process;
        this.connections = new ConnectionPool(files);
        this.monitor = new WorkerMonitor(process, files.getSocket(), memoryLimit, this::kill);
    }

    static WorkerProcess monitor(Process process, WorkerFiles files, long memoryLimit) {
        try {
            WorkerProcess worker = new WorkerProcess(process, files, memoryLimit);
            WorkerOutput output = new WorkerOutput();
            OUTPUT_READERS.newThread(() -> output.copyFrom(process)).start();
            MONITORS.newThread(() -> worker.monitorUntilExit(output)).start();
            return worker;
        } catch (Throwable e) {
            process.destroyForcibly();
            throw e;
        }
    }

    /** Whether the process is neither dead nor being killed, as far as is known. */
    public boolean isAlive() {
        return killReason.get() == null && !exit.isDone();
    }

    /** Waits until the process has ended. */
    public WorkerExit awaitExit() {
        return exit.join();
    }

    /** Returns whether the process has ended within the timeout. */
    public boolean awaitExit(long timeoutMillis) {
        return Uninterruptibly.await(exitLatch::await, timeoutMillis);
    }

    /** Sends SIGKILL. The first reason is the one reported. */
    public void kill(ErrorCode code, String cause) {
        killReason.compareAndSet(null, new WorkerExit(code, cause, 0));
        // Process.destroyForcibly would also close the standard input, which tells a worker to delete its files.
        process.toHandle().destroyForcibly();
    }

    /**
     * Sends a request and waits for its result. After a cancellation the worker has a grace period to stop the call,
     * and is then killed.
     *
     * @throws TenonException or {@link IllegalArgumentException} as the worker threw it
     */
    public <T> T execute(Request<T> request, Cancellation cancellation) throws WorkerLostException {
        if (!monitor.awaitStart()) {
            throw new WorkerLostException(exit.join(), false);
        }
        Connection connection;
        try {
            connection = connections.acquire(cancellation::isCancelled);
        } catch (UncheckedIOException e) {
            throw new WorkerLostException(awaitExitAfter(e), false);
        }
        if (connection == null) {
            throw new TenonException(ErrorCode.CANCELLED, "cancelled while waiting for a connection to the worker");
        }
        boolean isReusable = false;
        RemoteFailure failure;
        try {
            MessageReader reader = new MessageReader(connection);
            exchange(connection, request, cancellation);
            if (!reader.readBoolean()) {
                T result = request.resultReader().apply(reader);
                isReusable = true;
                return result;
            }
            failure = RemoteFailure.read(reader);
            isReusable = true;
        } catch (OutOfMemoryError e) {
            throw new TenonException(ErrorCode.RESOURCE_EXHAUSTED, "the result exceeds the free Java heap", e);
        } catch (RuntimeException e) {
            WorkerExit reason = awaitExitAfter(e);
            throw new WorkerLostException(reason, connection.getFlag(Connection.Flag.STARTED));
        } finally {
            release(connection, cancellation, isReusable);
        }
        throw failure.toException();
    }

    private void exchange(Connection connection, Request<?> request, Cancellation cancellation) {
        if (cancellation != Cancellation.NEVER) {
            connection.setWaitPolicy(new CancellationPolicy(connection, cancellation));
            cancellation.onCancel(connection::wakeUp);
        }
        MessageWriter writer = new MessageWriter(connection);
        connection.beginWrite();
        writer.writeEnum(request.operation());
        writer.writeLong(request.id());
        request.argumentWriter().accept(writer);
        connection.endWrite();
        connection.beginRead();
    }

    private void release(Connection connection, Cancellation cancellation, boolean isReusable) {
        if (cancellation != Cancellation.NEVER) {
            cancellation.onCancel(null);
            connection.setWaitPolicy(Connection.WaitPolicy.UNLIMITED);
            connection.setFlag(Connection.Flag.CANCELLED, false);
        }
        connection.setFlag(Connection.Flag.STARTED, false);
        connections.release(connection, isReusable);
    }

    /** A worker that outlives a broken connection, or that sent a malformed message, can't be trusted. */
    private WorkerExit awaitExitAfter(RuntimeException failure) {
        long timeoutMillis = failure instanceof UncheckedIOException ? EXIT_TIMEOUT_MILLIS : 0;
        if (!awaitExit(timeoutMillis)) {
            kill(ErrorCode.EXECUTION_FAILED, "was killed after its connection failed: " + failure);
        }
        return exit.join();
    }

    private void monitorUntilExit(WorkerOutput output) {
        try {
            monitor.run();
        } finally {
            process.toHandle().destroyForcibly();
            var _ = Uninterruptibly.await(process::waitFor, Long.MAX_VALUE);
            int startedCount = connections.close();
            output.awaitEnd(EXIT_TIMEOUT_MILLIS);
            exit.complete(
                    killReason.get() instanceof WorkerExit reason
                            ? new WorkerExit(reason.code(), reason.cause(), startedCount)
                            : output.explainExit(process.exitValue(), startedCount));
            exitLatch.countDown();
        }
    }

    /** Passes a cancellation on to the worker, and kills it if that has no effect. */
    private final class CancellationPolicy implements Connection.WaitPolicy {
        private static final long POLL_MILLIS = 50;

        private final Connection connection;
        private final Cancellation cancellation;
        private long deadline;

        CancellationPolicy(Connection connection, Cancellation cancellation) {
            this.connection = connection;
            this.cancellation = cancellation;
        }

        @Override
        public long getWaitMillis() {
            if (!cancellation.isCancelled()) {
                return 0;
            }
            if (!connection.getFlag(Connection.Flag.CANCELLED)) {
                deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(cancelGraceMillis);
                connection.setFlag(Connection.Flag.CANCELLED, true);
                notifyWorker();
            } else if (System.nanoTime() - deadline >= 0) {
                kill(
                        ErrorCode.CANCELLED,
                        "was killed because a call was still running " + cancelGraceMillis
                                + " ms after its timeout or cancellation");
            }
            return POLL_MILLIS;
        }

        private void notifyWorker() {
            try {
                OutputStream input = process.getOutputStream();
                input.write(1);
                input.flush();
            } catch (IOException _) {
                // It has ended, which the connection is about to report.
            }
        }
    }
}
