package dev.tenon;

import dev.tenon.files.FileException;
import dev.tenon.scheduler.Rejection;
import dev.tenon.support.Text;
import java.io.IOException;
import java.io.Serial;
import java.nio.file.NoSuchFileException;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** A bad file or a failure in a runtime. The first line of the message is the cause. It holds no native state. */
public final class TenonException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;

    /** An error without an underlying exception. */
    public TenonException(@NotNull ErrorCode code, @NotNull String message) {
        this(code, message, null);
    }

    /** An error that {@code cause} led to. */
    public TenonException(@NotNull ErrorCode code, @NotNull String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** The error for a failed read or write. */
    public static @NotNull TenonException of(@NotNull IOException failure) {
        return switch (failure) {
            case FileException file ->
                new TenonException(
                        switch (file.problem()) {
                            case NOT_FOUND -> ErrorCode.NOT_FOUND;
                            case INACCESSIBLE -> ErrorCode.IO_ERROR;
                            case CORRUPT -> ErrorCode.CORRUPT_FILE;
                            case UNSUPPORTED -> ErrorCode.UNSUPPORTED_FORMAT;
                            case TOO_LARGE -> ErrorCode.RESOURCE_EXHAUSTED;
                        },
                        String.valueOf(file.getMessage()),
                        file.getCause());
            case NoSuchFileException _ ->
                new TenonException(
                        ErrorCode.NOT_FOUND, Text.printable("no such file: " + failure.getMessage()), failure);
            default -> new TenonException(ErrorCode.IO_ERROR, Text.printable(failure.toString()), failure);
        };
    }

    /** The error for a call that the scheduler gave up. */
    public static @NotNull TenonException of(@NotNull Rejection rejection) {
        ErrorCode code = switch (rejection.reason()) {
            case QUEUE_FULL -> ErrorCode.RESOURCE_EXHAUSTED;
            case TIMED_OUT -> ErrorCode.DEADLINE_EXCEEDED;
            case CANCELLED -> ErrorCode.CANCELLED;
        };
        return new TenonException(code, rejection.message());
    }

    /** A copy of a {@code TenonException} or {@link IllegalArgumentException} whose message starts with {@code context}. */
    public static @NotNull RuntimeException addContext(@NotNull String context, @NotNull RuntimeException failure) {
        String message = context + ": " + failure.getMessage();
        RuntimeException copy = failure instanceof TenonException tenon
                ? new TenonException(tenon.code(), message, failure.getCause())
                : new IllegalArgumentException(message, failure.getCause());
        copy.setStackTrace(failure.getStackTrace());
        return copy;
    }

    /** The kind of failure. */
    public @NotNull ErrorCode code() {
        return code;
    }
}
