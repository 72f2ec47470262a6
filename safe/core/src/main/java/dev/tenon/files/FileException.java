package dev.tenon.files;

import java.io.IOException;
import java.io.Serial;
import org.jetbrains.annotations.Nullable;

/** A file that can't be used, with a message for the user. {@code TenonException.of} converts it. */
public final class FileException extends IOException {
    @Serial
    private static final long serialVersionUID = 1L;

    /** What is wrong with the file. */
    public enum Problem {
        NOT_FOUND,
        INACCESSIBLE,
        CORRUPT,
        UNSUPPORTED,
        TOO_LARGE
    }

    private final Problem problem;

    public FileException(Problem problem, String message) {
        this(problem, message, null);
    }

    public FileException(Problem problem, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.problem = problem;
    }

    public Problem problem() {
        return problem;
    }
}
