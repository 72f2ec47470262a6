package dev.tenon.isolation.process;

import java.io.Serial;

/** A worker ended before it answered a request. */
public final class WorkerLostException extends Exception {
    @Serial
    private static final long serialVersionUID = 1L;

    private final transient WorkerExit exit;
    private final boolean wasStarted;

    WorkerLostException(WorkerExit exit, boolean wasStarted) {
        super(exit.getMessage(), null, false, false);
        this.exit = exit;
        this.wasStarted = wasStarted;
    }

    public WorkerExit getExit() {
        return exit;
    }

    /** If false, the request had no effect and did not cause the exit. */
    public boolean wasStarted() {
        return wasStarted;
    }
}
