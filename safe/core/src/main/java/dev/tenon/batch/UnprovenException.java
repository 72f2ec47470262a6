package dev.tenon.batch;

import java.io.Serial;

/** A rule's precondition doesn't hold, so its result may mix rows. It has no stack trace. */
public final class UnprovenException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    public UnprovenException() {
        super(null, null, false, false);
    }

    public static void require(boolean precondition) {
        if (!precondition) {
            throw new UnprovenException();
        }
    }
}
