package dev.tenon.isolation;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.isolation.process.WorkerExit;
import dev.tenon.isolation.process.WorkerLostException;
import dev.tenon.isolation.process.WorkerProcess;
import dev.tenon.scheduler.Cancellation;

/**
 * Decides which calls fail when a worker ends. A call that was the only one running fails. Several that were running
 * are all suspects: each is retried alone, so that only the one that ends the worker again fails.
 */
final class RetryPolicy {
    private static final int MAX_ATTEMPT_COUNT = 10;

    /** One attempt at a call. */
    interface Attempt<T> {
        T execute(WorkerProcess worker) throws WorkerLostException;
    }

    private RetryPolicy() {}

    /** A call that is not {@code isIdempotent} is retried only if the worker never started it. */
    static <T> T execute(Supervisor supervisor, boolean isIdempotent, Cancellation cancellation, Attempt<T> attempt) {
        ExclusionGate gate = supervisor.getGate();
        boolean isSuspect = false;
        try {
            for (int attemptCount = 1; ; attemptCount++) {
                WorkerProcess worker;
                do {
                    worker = supervisor.awaitWorker(cancellation);
                    gate.awaitAdmission(cancellation);
                } while (!worker.isAlive()); // An earlier suspect may have ended it meanwhile.
                try {
                    T result = attempt.execute(worker);
                    supervisor.recordSuccess();
                    return result;
                } catch (WorkerLostException e) {
                    WorkerExit exit = e.getExit();
                    if (cancellation.isCancelled()) {
                        throw new TenonException(ErrorCode.CANCELLED, exit.getMessage());
                    }
                    boolean mayBeCause = e.wasStarted() && !exit.isCancellation();
                    if ((e.wasStarted() && !isIdempotent)
                            || (mayBeCause && exit.startedCount() <= 1)
                            || attemptCount == MAX_ATTEMPT_COUNT) {
                        throw exit.toException();
                    }
                    if (mayBeCause && !isSuspect) {
                        isSuspect = true;
                        gate.addSuspect();
                    }
                }
            }
        } finally {
            if (isSuspect) {
                gate.removeSuspect();
            }
        }
    }
}
