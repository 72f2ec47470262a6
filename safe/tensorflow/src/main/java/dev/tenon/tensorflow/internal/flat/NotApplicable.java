package dev.tenon.tensorflow.internal.flat;

import java.io.Serial;

/** Says why a function must run as it was saved. */
public final class NotApplicable extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    public NotApplicable(String reason) {
        super(reason, null, false, false);
    }
}
