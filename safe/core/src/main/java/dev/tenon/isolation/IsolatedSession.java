package dev.tenon.isolation;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.isolation.process.Request;
import dev.tenon.isolation.process.WorkerLostException;
import dev.tenon.isolation.process.WorkerProcess;
import dev.tenon.isolation.protocol.ModelDescription;
import dev.tenon.isolation.protocol.Operation;
import dev.tenon.scheduler.Cancellation;
import java.util.List;
import java.util.Map;

/** A session in a worker process. Thread-safe. */
final class IsolatedSession implements LoadedSession {
    private final RemoteState state;
    private final long nativeBytes;
    private final List<IsolatedFunction> functions;

    IsolatedSession(Supervisor supervisor, long id, Map<String, String> feedback) {
        Request<ModelDescription> openRequest = new Request<>(
                Operation.OPEN_SESSION,
                id,
                writer -> writer.writeMap(feedback, writer::writeString),
                ModelDescription::read);
        state = RemoteState.forSession(openRequest, !feedback.isEmpty());
        ModelDescription description = RetryPolicy.execute(supervisor, true, Cancellation.NEVER, state::open);
        nativeBytes = description.nativeBytes();
        functions = IsolatedFunction.createAll(supervisor, state, description);
    }

    @Override
    public List<? extends Executable> functions() {
        return functions;
    }

    @Override
    public void reset() {
        sendToOwner(Operation.RESET_SESSION);
        state.markUnchanged();
    }

    @Override
    public long nativeBytes() {
        return nativeBytes;
    }

    @Override
    public void close() {
        sendToOwner(Operation.CLOSE_SESSION);
    }

    private void sendToOwner(Operation operation) {
        try {
            if (state.getOwner() instanceof WorkerProcess owner && owner.isAlive()) {
                var _ = owner.execute(Request.of(operation, state.getId()), Cancellation.NEVER);
            }
        } catch (WorkerLostException _) {
            // The state ended with the worker, which is as good as a reset or a close.
        }
    }
}
