package dev.tenon;

import java.time.Duration;
import java.util.List;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * How a function is run, and why. Immutable.
 *
 * @param name a short name for the plan
 * @param reason why it is the one that runs
 * @param rewrites what was changed in the graph
 * @param trials the plans that were measured on the sample, in order; empty without one
 */
public record Plan(
        @NotNull String name,
        @NotNull String reason,
        @NotNull List<@NotNull String> rewrites,
        @NotNull List<@NotNull Trial> trials) {

    /** Copies the lists. */
    public Plan(
            @NotNull String name,
            @NotNull String reason,
            @NotNull List<@NotNull String> rewrites,
            @NotNull List<@NotNull Trial> trials) {
        this.name = name;
        this.reason = reason;
        this.rewrites = List.copyOf(rewrites);
        this.trials = List.copyOf(trials);
    }

    /**
     * One plan that was tried. Immutable.
     *
     * @param name the plan's name
     * @param time its median time on the sample, or null if it was ruled out before being timed
     * @param verdict what became of it
     */
    public record Trial(
            @NotNull String name,
            @Nullable Duration time,
            @NotNull String verdict) {}
}
