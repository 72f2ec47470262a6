package dev.tenon.isolation;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.Results;
import dev.tenon.Backend.Signature;
import dev.tenon.Backend.StateAccess;
import dev.tenon.Plan;
import dev.tenon.TenonException;
import dev.tenon.isolation.process.Request;
import dev.tenon.isolation.process.WorkerLostException;
import dev.tenon.isolation.process.WorkerProcess;
import dev.tenon.isolation.protocol.Codecs;
import dev.tenon.isolation.protocol.ModelDescription;
import dev.tenon.isolation.protocol.ModelDescription.FunctionDescription;
import dev.tenon.isolation.protocol.Operation;
import dev.tenon.scheduler.Cancellation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A function of a model or session in a worker process. Thread-safe. */
final class IsolatedFunction implements Executable {
    private final Supervisor supervisor;
    private final RemoteState state;
    private final int index;
    private final FunctionDescription description;
    private final boolean changesState;
    private volatile Plan lastPlan;

    private IsolatedFunction(Supervisor supervisor, RemoteState state, int index, FunctionDescription description) {
        this.supervisor = supervisor;
        this.state = state;
        this.index = index;
        this.description = description;
        this.changesState = state.hasFeedback()
                || description.signature().changesState()
                || description.stateAccess() == StateAccess.WRITE;
        this.lastPlan = description.plan();
    }

    static List<IsolatedFunction> createAll(Supervisor supervisor, RemoteState state, ModelDescription description) {
        return IntStream.range(0, description.functions().size())
                .mapToObj(index -> new IsolatedFunction(
                        supervisor, state, index, description.functions().get(index)))
                .toList();
    }

    @Override
    public Signature signature() {
        return description.signature();
    }

    @Override
    public StateAccess stateAccess() {
        return description.stateAccess();
    }

    /** A plan can change as calls run. Without a worker that has this function, the last known one is returned. */
    @Override
    public Plan plan() {
        try {
            if (supervisor.getReadyWorker() instanceof WorkerProcess worker && state.isOpenIn(worker)) {
                lastPlan = worker.execute(
                        new Request<>(
                                Operation.GET_PLAN, state.getId(), writer -> writer.writeInt(index), Codecs::readPlan),
                        Cancellation.NEVER);
            }
        } catch (WorkerLostException | TenonException _) {
            // The worker has just ended, or the session is closed.
        }
        return lastPlan;
    }

    @Override
    public Results run(Arguments arguments, int threads, Cancellation cancellation) {
        state.checkNotLost();
        Request<Results> request = new Request<>(
                Operation.RUN,
                state.getId(),
                writer -> {
                    writer.writeInt(index);
                    writer.writeInt(threads);
                    writer.writeBoolean(cancellation != Cancellation.NEVER);
                    Codecs.writeArguments(writer, arguments);
                },
                Codecs::readResults);
        return RetryPolicy.execute(
                supervisor, !changesState, cancellation, worker -> runIn(worker, request, cancellation));
    }

    @Override
    public Map<String, String> findBatchObstacles(Arguments arguments, Set<String> batchedInputs) {
        Request<Map<String, String>> request = new Request<>(
                Operation.FIND_BATCH_OBSTACLES,
                state.getId(),
                writer -> {
                    writer.writeInt(index);
                    Codecs.writeArguments(writer, arguments);
                    writer.writeStrings(batchedInputs);
                },
                reader -> reader.readMap(reader::readString));
        return RetryPolicy.execute(supervisor, true, Cancellation.NEVER, worker -> {
            state.prepare(worker);
            return worker.execute(request, Cancellation.NEVER);
        });
    }

    private Results runIn(WorkerProcess worker, Request<Results> request, Cancellation cancellation)
            throws WorkerLostException {
        state.prepare(worker);
        if (!changesState) {
            return worker.execute(request, cancellation);
        }
        // A call that throws may have changed the state too. One that ends with its worker leaves no change behind.
        boolean mayHaveChanged = true;
        try {
            return worker.execute(request, cancellation);
        } catch (WorkerLostException e) {
            mayHaveChanged = false;
            throw e;
        } finally {
            if (mayHaveChanged) {
                state.markChanged(worker);
            }
        }
    }
}
