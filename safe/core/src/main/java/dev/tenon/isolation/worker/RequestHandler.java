package dev.tenon.isolation.worker;

import dev.tenon.Backend.Arguments;
import dev.tenon.Backend.Executable;
import dev.tenon.Backend.Results;
import dev.tenon.ModelSummary;
import dev.tenon.Plan;
import dev.tenon.isolation.protocol.Codecs;
import dev.tenon.isolation.protocol.Connection;
import dev.tenon.isolation.protocol.MessageReader;
import dev.tenon.isolation.protocol.MessageWriter;
import dev.tenon.isolation.protocol.Operation;
import dev.tenon.isolation.protocol.RemoteFailure;
import dev.tenon.scheduler.Cancellation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jetbrains.annotations.Nullable;

/** Serves the requests of one connection, on one thread. Only {@link #checkCancellation} is for other threads. */
final class RequestHandler {
    private final Connection connection;
    private final MessageReader reader;
    private final MessageWriter writer;
    private final HostedModel model;

    /** Non-null while a cancellable call runs. Guarded by this. */
    private @Nullable Cancellation cancellation;

    RequestHandler(Connection connection, HostedModel model) {
        this.connection = connection;
        this.reader = new MessageReader(connection);
        this.writer = new MessageWriter(connection);
        this.model = model;
    }

    /** Returns when the application closes the connection. */
    void serve() {
        try (connection) {
            connection.beginWrite();
            connection.endWrite(); // An empty message says that the memory is mapped.
            while (true) {
                serveRequest();
            }
        } catch (IOException | UncheckedIOException _) {
            // Nobody is left to report to.
        }
    }

    synchronized void checkCancellation() {
        if (cancellation != null && connection.getFlag(Connection.Flag.CANCELLED)) {
            cancellation.cancel();
        }
    }

    private void serveRequest() {
        connection.beginRead();
        connection.setFlag(Connection.Flag.STARTED, true);
        Consumer<MessageWriter> response;
        boolean isFailure = false;
        try {
            response = execute(reader.readEnum(Operation.values()), reader.readLong());
        } catch (RuntimeException | Error e) {
            response = RemoteFailure.of(e)::write;
            isFailure = true;
        }
        connection.beginWrite();
        writer.writeBoolean(isFailure);
        response.accept(writer);
        connection.endWrite();
    }

    /** Returns what writes the result. */
    private Consumer<MessageWriter> execute(Operation operation, long id) {
        return switch (operation) {
            case LOAD -> model.load(Path.of(reader.readString()), Codecs.readOptions(reader))::write;
            case GET_SUMMARY -> {
                ModelSummary summary = model.getSummary();
                yield output -> Codecs.writeSummary(output, summary);
            }
            case GET_PLAN -> {
                Plan plan = model.getFunction(id, reader.readInt()).plan();
                yield output -> Codecs.writePlan(output, plan);
            }
            case RUN -> {
                Results results = run(model.getFunction(id, reader.readInt()));
                yield output -> Codecs.writeResults(output, results);
            }
            case FIND_BATCH_OBSTACLES -> {
                Map<String, String> obstacles = model.getFunction(id, reader.readInt())
                        .findBatchObstacles(Codecs.readArguments(reader), Set.copyOf(reader.readStrings()));
                yield output -> output.writeMap(obstacles, output::writeString);
            }
            case OPEN_SESSION -> model.openSession(id, reader.readMap(reader::readString))::write;
            case RESET_SESSION -> {
                model.resetSession(id);
                yield _ -> {};
            }
            case CLOSE_SESSION -> {
                model.closeSession(id);
                yield _ -> {};
            }
        };
    }

    private Results run(Executable function) {
        int threads = reader.readInt();
        boolean isCancellable = reader.readBoolean();
        Arguments arguments = Codecs.readArguments(reader);
        if (!isCancellable) {
            return function.run(arguments, threads, Cancellation.NEVER);
        }
        Cancellation current = new Cancellation();
        setCancellation(current);
        try {
            return function.run(arguments, threads, current);
        } finally {
            setCancellation(null);
        }
    }

    /** The flag may have been set before the call had a cancellation. */
    private synchronized void setCancellation(@Nullable Cancellation next) {
        cancellation = next;
        checkCancellation();
    }
}
