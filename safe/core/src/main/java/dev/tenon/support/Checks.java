package dev.tenon.support;

import java.time.Duration;
import org.jetbrains.annotations.Nullable;

/** Argument checks. Every bad argument, null included, is an {@link IllegalArgumentException}. */
public final class Checks {
    private Checks() {}

    public static <T> T requireNonNull(@Nullable T value, String name) {
        if (value == null) {
            throw new IllegalArgumentException(name + " is null");
        }
        return value;
    }

    public static Duration requirePositive(@Nullable Duration value, String name) {
        Duration duration = requireNonNull(value, name);
        if (duration.isNegative() || duration.isZero()) {
            throw new IllegalArgumentException(name + " must be positive, but is " + duration);
        }
        return duration;
    }
}
