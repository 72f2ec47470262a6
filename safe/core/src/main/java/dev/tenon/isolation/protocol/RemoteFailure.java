package dev.tenon.isolation.protocol;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import org.jetbrains.annotations.Nullable;

/**
 * An exception that a worker caught. Immutable.
 *
 * @param code null for an {@link IllegalArgumentException}
 */
public record RemoteFailure(@Nullable ErrorCode code, String message) {
    public static RemoteFailure of(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        return switch (failure) {
            case TenonException tenon -> new RemoteFailure(tenon.code(), message);
            case IllegalArgumentException _ -> new RemoteFailure(null, message);
            case OutOfMemoryError _ ->
                new RemoteFailure(ErrorCode.RESOURCE_EXHAUSTED, "the worker process is out of memory: " + message);
            case LinkageError _ ->
                new RemoteFailure(ErrorCode.RUNTIME_UNAVAILABLE, "in the worker process: " + failure);
            default -> new RemoteFailure(ErrorCode.EXECUTION_FAILED, "in the worker process: " + failure);
        };
    }

    public static RemoteFailure read(MessageReader reader) {
        return new RemoteFailure(reader.readNullable(() -> reader.readEnum(ErrorCode.values())), reader.readString());
    }

    public void write(MessageWriter writer) {
        writer.writeNullable(code, writer::writeEnum);
        writer.writeString(message);
    }

    public RuntimeException toException() {
        return code == null ? new IllegalArgumentException(message) : new TenonException(code, message);
    }
}
