package dev.tenon.isolation;

import dev.tenon.Backend.Executable;
import dev.tenon.Backend.LoadedModel;
import dev.tenon.Backend.LoadedSession;
import dev.tenon.ErrorCode;
import dev.tenon.LoadOptions;
import dev.tenon.ModelFile;
import dev.tenon.ModelSummary;
import dev.tenon.TenonException;
import dev.tenon.isolation.process.PrivateDirectories;
import dev.tenon.isolation.process.Request;
import dev.tenon.isolation.process.WorkerLauncher;
import dev.tenon.isolation.process.WorkerLostException;
import dev.tenon.isolation.process.WorkerProcess;
import dev.tenon.isolation.protocol.Codecs;
import dev.tenon.isolation.protocol.ModelDescription;
import dev.tenon.isolation.protocol.Operation;
import dev.tenon.isolation.protocol.RemoteFailure;
import dev.tenon.scheduler.Cancellation;
import dev.tenon.support.Checks;
import dev.tenon.support.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A model in a worker process. Thread-safe; it owns the process and its files. */
final class IsolatedModel implements LoadedModel {
    private static final String REGISTRATION_HINT = "\nWith process isolation, an operator that was registered in the"
            + " application's process, such as a Java kernel, is not available; see LoadOptions.withOpLibraries.";

    private final Supervisor supervisor;
    private final long nativeBytes;
    private final List<IsolatedFunction> functions;
    private final AtomicLong lastSessionId = new AtomicLong(Operation.MODEL_ID);

    private IsolatedModel(Supervisor supervisor, ModelDescription description) {
        this.supervisor = supervisor;
        this.nativeBytes = description.nativeBytes();
        this.functions = IsolatedFunction.createAll(supervisor, RemoteState.forModel(), description);
    }

    static IsolatedModel load(ModelFile file, LoadOptions options) {
        if (options.sample() instanceof Map<String, ?> sample) {
            sample.forEach((name, value) ->
                    Checks.requireNonNull(value, "sample input " + Checks.requireNonNull(name, "sample name")));
        }
        Path source = file.path();
        PrivateDirectories directories = null;
        WorkerProcess worker = null;
        boolean succeeded = false;
        try {
            directories = new PrivateDirectories();
            WorkerLauncher launcher = new WorkerLauncher(directories.getFiles(), options.memoryLimit());
            // Before the copy, which the worker deletes if this process is killed.
            worker = launcher.start();
            Path snapshot = directories.getFiles().dataDirectory().resolve("model");
            ModelSnapshot.copy(source, file.format(), snapshot);
            file.close();
            Request<ModelDescription> request = new Request<>(
                    Operation.LOAD,
                    Operation.MODEL_ID,
                    writer -> {
                        writer.writeString(snapshot.toString());
                        Codecs.writeOptions(writer, options);
                    },
                    ModelDescription::read);
            ModelDescription description = loadFirst(worker, request, source, snapshot);
            String name = Text.printable(source.toString());
            IsolatedModel model =
                    new IsolatedModel(Supervisor.start(name, directories, launcher, request, worker), description);
            succeeded = true;
            return model;
        } catch (IOException | UncheckedIOException e) {
            throw new TenonException(
                    ErrorCode.IO_ERROR,
                    Text.printable("process isolation requires room for a copy of the model in java.io.tmpdir, and"
                            + " permission to start a process: " + e),
                    e);
        } finally {
            if (!succeeded && directories != null) {
                Supervisor.release(directories, worker);
            }
        }
    }

    /** The worker's message names the snapshot, which means nothing to the caller. */
    private static ModelDescription loadFirst(
            WorkerProcess worker, Request<ModelDescription> request, Path source, Path snapshot) {
        try {
            return worker.execute(request, Cancellation.NEVER);
        } catch (WorkerLostException e) {
            throw e.getExit().toException();
        } catch (TenonException | IllegalArgumentException e) {
            RemoteFailure failure = RemoteFailure.of(e);
            String snapshotName = Text.printable(snapshot.toString());
            String message = failure.message()
                    .replace("Cannot load " + snapshotName + ": ", "")
                    .replace(snapshotName, Text.printable(source.toString()));
            String hint = failure.code() == ErrorCode.UNSUPPORTED_OPERATION ? REGISTRATION_HINT : "";
            throw new RemoteFailure(failure.code(), message + hint).toException();
        }
    }

    @Override
    public List<? extends Executable> functions() {
        return functions;
    }

    @Override
    public ModelSummary summary() {
        Request<ModelSummary> request =
                new Request<>(Operation.GET_SUMMARY, Operation.MODEL_ID, _ -> {}, Codecs::readSummary);
        return RetryPolicy.execute(
                supervisor, true, Cancellation.NEVER, worker -> worker.execute(request, Cancellation.NEVER));
    }

    @Override
    public long nativeBytes() {
        return nativeBytes;
    }

    @Override
    public LoadedSession openSession(Map<String, String> feedback) {
        return new IsolatedSession(supervisor, lastSessionId.incrementAndGet(), feedback);
    }

    @Override
    public void close() {
        supervisor.close();
    }
}
