package dev.tenon.pass;

import java.io.Serial;
import org.jetbrains.annotations.NotNull;

/** A pass threw, which is always a bug. See {@link PassPipeline#runWithFallback}. */
public final class PassException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    /** Wraps what the pass named {@code passName} threw. */
    public PassException(@NotNull String passName, @NotNull RuntimeException cause) {
        super("the pass '" + passName + "' failed: " + cause, cause);
    }
}
