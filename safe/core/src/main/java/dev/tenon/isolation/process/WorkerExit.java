package dev.tenon.isolation.process;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;

/**
 * Why a worker ended. Immutable.
 *
 * @param cause completes the phrase "the worker process"
 * @param startedCount the requests that it had started and not finished
 */
public record WorkerExit(ErrorCode code, String cause, int startedCount) {
    /** Whether it was killed to stop a cancelled call, so that no other request is a suspect. */
    public boolean isCancellation() {
        return code == ErrorCode.CANCELLED;
    }

    public String getMessage() {
        return "the worker process " + cause;
    }

    /** For a call that was not itself cancelled. */
    public TenonException toException() {
        return new TenonException(isCancellation() ? ErrorCode.EXECUTION_FAILED : code, getMessage());
    }
}
