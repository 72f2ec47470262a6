package dev.tenon.executor.step;

import java.io.Serial;
import org.jetbrains.annotations.Nullable;

/** A plan cannot run on the values of one call. The back end repeats the call, and gives its result or its error. */
public final class RejectedInputException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    private final boolean invalid;

    /** {@code invalid} says that the runtime is expected to refuse the values too. */
    public RejectedInputException(String reason, boolean invalid, @Nullable Throwable cause) {
        super(reason, cause);
        this.invalid = invalid;
    }

    /** Whether the runtime is expected to refuse the values too; if not, the plan assumed something that can change. */
    public boolean isInvalid() {
        return invalid;
    }
}
