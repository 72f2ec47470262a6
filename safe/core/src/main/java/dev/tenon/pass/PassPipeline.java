package dev.tenon.pass;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jetbrains.annotations.NotNull;

/**
 * Passes in the order in which they run. Immutable; as thread-safe as its passes.
 *
 * @param <G> the back end's graph
 */
public record PassPipeline<G>(@NotNull List<@NotNull Pass<G>> passes) {
    /** The system property that switches passes off: their names, separated by commas. */
    public static final String DISABLED_PROPERTY = "tenon.passes.disabled";

    /** The system property that makes a pass's exception fail the load. Tenon's own tests set it to {@code true}. */
    public static final String STRICT_PROPERTY = "tenon.passes.strict";

    /** Copies the list. */
    public PassPipeline {
        passes = List.copyOf(passes);
    }

    /** This pipeline without the passes of class {@code type}. */
    public @NotNull PassPipeline<G> without(@NotNull Class<?> type) {
        return new PassPipeline<>(
                passes.stream().filter(pass -> !type.isInstance(pass)).toList());
    }

    /**
     * Runs every pass that is not switched off. Call it inside {@link #runWithFallback}.
     *
     * @throws PassException if a pass throws; a graph that is rewritten in place must then be discarded
     */
    public @NotNull PassReport<G> run(@NotNull G graph) {
        List<String> disabled =
                List.of(System.getProperty(DISABLED_PROPERTY, "").strip().split("\\s*,\\s*", -1));
        List<PassReport.Rewrite> rewrites = new ArrayList<>();
        G current = graph;
        for (Pass<G> pass : passes) {
            if (disabled.contains(pass.name())) {
                continue;
            }
            PassResult<G> result;
            try {
                result = pass.apply(current);
            } catch (RuntimeException e) {
                throw new PassException(pass.name(), e);
            }
            current = result.graph();
            if (result.rewriteCount() > 0) {
                rewrites.add(new PassReport.Rewrite(pass.getClass(), pass.name(), result.rewriteCount()));
            }
        }
        return new PassReport<>(current, rewrites);
    }

    /**
     * The policy for a pass that throws: it is logged, and the model runs as it was saved, unless {@link
     * #STRICT_PROPERTY} is set.
     *
     * @param rewritten builds the result from graphs that it passes through {@link #run}
     * @param saved builds the result from the saved graph; its argument is the reason, for the plan
     */
    public static <T> @NotNull T runWithFallback(
            @NotNull Supplier<@NotNull T> rewritten, @NotNull Function<@NotNull String, @NotNull T> saved) {
        try {
            return rewritten.get();
        } catch (PassException e) {
            System.getLogger("dev.tenon").log(Level.ERROR, "A pass failed, which is a bug in Tenon", e);
            if (Boolean.getBoolean(STRICT_PROPERTY)) {
                throw e;
            }
            return saved.apply(String.valueOf(e.getMessage()));
        }
    }
}
