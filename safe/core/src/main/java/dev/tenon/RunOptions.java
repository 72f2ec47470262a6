package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;
import static dev.tenon.support.Checks.requirePositive;

import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** How to make one call. Immutable: each {@code with} method returns a changed copy. */
public final class RunOptions {
    private static final RunOptions DEFAULTS = new RunOptions(null, Set.of());

    private final @Nullable Duration timeout;
    private final Set<String> none;

    private RunOptions(@Nullable Duration timeout, Set<String> none) {
        this.timeout = timeout;
        this.none = none;
    }

    /** No timeout, and no argument set to None. */
    public static @NotNull RunOptions defaults() {
        return DEFAULTS;
    }

    /** After this long the call throws {@link ErrorCode#DEADLINE_EXCEEDED} and its work is stopped. */
    public @NotNull RunOptions withTimeout(@NotNull Duration timeout) {
        return new RunOptions(requirePositive(timeout, "timeout"), none);
    }

    /** See {@link #withTimeout}. */
    public @Nullable Duration timeout() {
        return timeout;
    }

    /** Passes Python's None for these PyTorch arguments, in place of their defaults. */
    public @NotNull RunOptions withNone(@NotNull Collection<@NotNull String> names) {
        return new RunOptions(timeout, Set.copyOf(requireNonNull(names, "names")));
    }

    /** See {@link #withNone}. */
    public @NotNull Set<@NotNull String> none() {
        return none;
    }
}
