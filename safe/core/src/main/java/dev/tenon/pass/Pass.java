package dev.tenon.pass;

import org.jetbrains.annotations.NotNull;

/**
 * One graph rewrite. It applies only where it proves its precondition, and otherwise leaves the graph unchanged; it
 * throws only because of a bug. Used by one thread at a time, and does not own the graph.
 *
 * @param <G> the back end's graph, with whatever context its passes need
 */
public interface Pass<G> {
    /** The name in {@code Plan.rewrites()} and in {@link PassPipeline#DISABLED_PROPERTY}. It has no comma. */
    @NotNull
    String name();

    /** Rewrites {@code graph}, in place or into a new one. */
    @NotNull
    PassResult<G> apply(@NotNull G graph);
}
