package dev.tenon.support;

import java.lang.reflect.UndeclaredThrowableException;
import java.util.Objects;

/** Passes exceptions on without changing their kind. */
public final class Failures {
    private Failures() {}

    /** What another thread threw, out of the exception that a future wrapped it in. */
    public static RuntimeException rethrow(Exception failure) {
        return unchecked(Objects.requireNonNullElse(failure.getCause(), failure));
    }

    static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException runtime ? runtime : new UndeclaredThrowableException(failure);
    }
}
