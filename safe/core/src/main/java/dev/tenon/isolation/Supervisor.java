package dev.tenon.isolation;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.isolation.process.PrivateDirectories;
import dev.tenon.isolation.process.Request;
import dev.tenon.isolation.process.WorkerExit;
import dev.tenon.isolation.process.WorkerLauncher;
import dev.tenon.isolation.process.WorkerLostException;
import dev.tenon.isolation.process.WorkerProcess;
import dev.tenon.isolation.protocol.RemoteFailure;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.support.Counters;
import dev.tenon.support.Daemons;
import dev.tenon.support.Lifetime;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jetbrains.annotations.Nullable;

/** Keeps one worker with the model loaded: its thread replaces a worker that ends. Thread-safe. */
final class Supervisor {
    private static final ThreadFactory THREADS = Daemons.named("tenon-supervisor-");
    private static final long MIN_BACKOFF_MILLIS = 50;
    private static final long MAX_BACKOFF_MILLIS = 5000;
    private static final long TOUCH_INTERVAL_MILLIS = TimeUnit.HOURS.toMillis(1);

    /** A waiting call fails after this many restarts have failed; one may merely have been killed too. */
    private static final int MAX_AWAITED_FAILURE_COUNT = 3;

    private final String modelName;
    private final PrivateDirectories directories;
    private final WorkerLauncher launcher;
    private final Request<?> loadRequest;
    private final ExclusionGate gate = new ExclusionGate();

    /** The last worker that loaded the model. It may have ended. */
    private volatile WorkerProcess loadedWorker;

    /** The delay before the next load. It doubles with each restart, until a call succeeds. */
    private volatile long backoffMillis;

    private WorkerProcess newestWorker;
    private long failedRestartCount;
    private RemoteFailure lastFailure = new RemoteFailure(ErrorCode.EXECUTION_FAILED, "the model is closed");
    private boolean isClosed;

    private Supervisor(
            String modelName,
            PrivateDirectories directories,
            WorkerLauncher launcher,
            Request<?> loadRequest,
            WorkerProcess worker) {
        this.modelName = modelName;
        this.directories = directories;
        this.launcher = launcher;
        this.loadRequest = loadRequest;
        this.loadedWorker = worker;
        this.newestWorker = worker;
    }

    /** Takes ownership of {@code directories} and of {@code worker}, which has executed {@code loadRequest}. */
    static Supervisor start(
            String modelName,
            PrivateDirectories directories,
            WorkerLauncher launcher,
            Request<?> loadRequest,
            WorkerProcess worker) {
        Supervisor supervisor = new Supervisor(modelName, directories, launcher, loadRequest, worker);
        THREADS.newThread(supervisor::supervise).start();
        return supervisor;
    }

    /** Deletes the files first, because only a live worker could do that if this process were killed in between. */
    static void release(PrivateDirectories directories, @Nullable WorkerProcess worker) {
        directories.close();
        if (worker != null) {
            worker.kill(ErrorCode.CANCELLED, "was closed");
            var _ = worker.awaitExit();
            directories.close(); // A starting worker may have created its socket meanwhile.
        }
    }

    ExclusionGate getGate() {
        return gate;
    }

    /** Null during a restart, and after the close. */
    @Nullable
    WorkerProcess getReadyWorker() {
        WorkerProcess worker = loadedWorker;
        return worker.isAlive() ? worker : null;
    }

    /** Waits for a restart if one is in progress, and throws if restarts keep failing. */
    WorkerProcess awaitWorker(Cancellation cancellation) {
        WorkerProcess previous = loadedWorker;
        if (previous.isAlive()) {
            return previous;
        }
        synchronized (this) {
            // Once restarts are known to fail, a call waits for only one more.
            long failureLimit = Math.max(MAX_AWAITED_FAILURE_COUNT, failedRestartCount + 1);
            Monitors.waitUntil(
                    this,
                    () -> loadedWorker != previous || failedRestartCount >= failureLimit || isClosed,
                    cancellation);
            if (loadedWorker == previous) {
                throw new TenonException(
                        lastFailure.code() instanceof ErrorCode code ? code : ErrorCode.EXECUTION_FAILED,
                        "the worker process could not be restarted: " + lastFailure.message());
            }
            return loadedWorker;
        }
    }

    void recordSuccess() {
        if (backoffMillis != 0) {
            backoffMillis = 0;
        }
    }

    void close() {
        WorkerProcess worker;
        synchronized (this) {
            isClosed = true;
            worker = newestWorker;
            notifyAll();
        }
        release(directories, worker);
    }

    private void supervise() {
        while (true) {
            WorkerExit exit = awaitExit(loadedWorker);
            if (isClosed()) {
                return;
            }
            Lifetime.logger().log(Level.WARNING, "Restarting " + modelName + ": " + exit.getMessage());
            boolean isRestarted = false;
            while (!isRestarted && !isClosed()) {
                isRestarted = tryRestart();
            }
        }
    }

    private WorkerExit awaitExit(WorkerProcess worker) {
        while (!worker.awaitExit(TOUCH_INTERVAL_MILLIS)) {
            directories.touchFiles();
        }
        return worker.awaitExit();
    }

    /** The process starts before the back-off, so that one is there to delete the files if this process is killed. */
    private boolean tryRestart() {
        long delayMillis = backoffMillis;
        backoffMillis = Math.clamp(2 * delayMillis, MIN_BACKOFF_MILLIS, MAX_BACKOFF_MILLIS);
        WorkerProcess worker = null;
        try {
            worker = launchUnlessClosed();
            if (worker != null) {
                sleepUnlessClosed(delayMillis);
                var _ = worker.execute(loadRequest, Cancellation.NEVER);
                publish(worker);
            }
            return true;
        } catch (WorkerLostException e) {
            recordFailure(e.getExit().toException());
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            recordFailure(e instanceof IOException failure ? TenonException.of(failure) : e);
            if (worker == null) {
                sleepUnlessClosed(delayMillis);
            } else {
                worker.kill(ErrorCode.EXECUTION_FAILED, "could not load the model");
                var _ = worker.awaitExit();
            }
        }
        return false;
    }

    private synchronized @Nullable WorkerProcess launchUnlessClosed() throws IOException {
        if (isClosed) {
            return null;
        }
        newestWorker = launcher.start();
        Counters.WORKER_RESTARTS.incrementAndGet();
        return newestWorker;
    }

    private synchronized void publish(WorkerProcess worker) {
        loadedWorker = worker;
        failedRestartCount = 0;
        notifyAll();
    }

    private synchronized void recordFailure(Throwable failure) {
        if (!isClosed) {
            lastFailure = RemoteFailure.of(failure);
            failedRestartCount++;
            notifyAll();
            Lifetime.logger().log(Level.WARNING, "Could not restart " + modelName + ": " + lastFailure.message());
        }
    }

    private void sleepUnlessClosed(long millis) {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        Monitors.waitUntil(this, () -> isClosed || System.nanoTime() - end >= 0, Cancellation.NEVER);
    }

    private synchronized boolean isClosed() {
        return isClosed;
    }
}
