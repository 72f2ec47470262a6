package dev.tenon.isolation;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.isolation.process.Request;
import dev.tenon.isolation.process.WorkerLostException;
import dev.tenon.isolation.process.WorkerProcess;
import dev.tenon.isolation.protocol.ModelDescription;
import dev.tenon.isolation.protocol.Operation;
import dev.tenon.scheduler.Cancellation;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/**
 * Tracks which worker holds the state of a model or session, and whether a call has changed it. Unchanged state equals
 * the file's, so any worker can recreate it. Thread-safe.
 */
final class RemoteState {
    private final @Nullable Request<ModelDescription> openRequest;
    private final boolean hasFeedback;

    /** The worker in which the session is open. */
    private volatile @Nullable WorkerProcess owner;

    /** The worker in which a call changed the state. Once it has ended, only a reset replaces it. */
    private volatile @Nullable WorkerProcess changedIn;

    private RemoteState(@Nullable Request<ModelDescription> openRequest, boolean hasFeedback) {
        this.openRequest = openRequest;
        this.hasFeedback = hasFeedback;
    }

    static RemoteState forModel() {
        return new RemoteState(null, false);
    }

    static RemoteState forSession(Request<ModelDescription> openRequest, boolean hasFeedback) {
        return new RemoteState(openRequest, hasFeedback);
    }

    long getId() {
        return openRequest == null ? Operation.MODEL_ID : openRequest.id();
    }

    /** Whether any call may keep an output for the next. */
    boolean hasFeedback() {
        return hasFeedback;
    }

    @Nullable
    WorkerProcess getOwner() {
        return owner;
    }

    boolean isOpenIn(WorkerProcess worker) {
        return openRequest == null || owner == worker;
    }

    /** Opens the session in {@code worker}. */
    ModelDescription open(WorkerProcess worker) throws WorkerLostException {
        ModelDescription description = worker.execute(Objects.requireNonNull(openRequest), Cancellation.NEVER);
        owner = worker;
        return description;
    }

    /** Makes the state available in {@code worker}, or throws {@link ErrorCode#STATE_LOST}. */
    void prepare(WorkerProcess worker) throws WorkerLostException {
        checkNotLost();
        if (!isOpenIn(worker)) {
            synchronized (this) {
                if (!isOpenIn(worker)) {
                    var _ = open(worker);
                }
            }
        }
    }

    void checkNotLost() {
        if (changedIn instanceof WorkerProcess worker && !worker.isAlive()) {
            throw new TenonException(
                    ErrorCode.STATE_LOST,
                    "the state was lost when " + worker.awaitExit().getMessage()
                            + (openRequest == null
                                    ? "; load the model again, or open a session"
                                    : "; call Session.reset() to start from the state in the file"));
        }
    }

    synchronized void markChanged(WorkerProcess worker) {
        if (!(changedIn instanceof WorkerProcess previous) || previous.isAlive()) {
            changedIn = worker;
        }
    }

    void markUnchanged() {
        changedIn = null;
    }
}
