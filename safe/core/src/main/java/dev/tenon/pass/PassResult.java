package dev.tenon.pass;

import org.jetbrains.annotations.NotNull;

/**
 * What a {@link Pass} did. Immutable.
 *
 * @param graph the graph for the next pass; the argument itself if the pass works in place or changed nothing
 * @param rewriteCount how many places were rewritten; 0 if the pass has nothing to report
 * @param <G> the back end's graph
 */
public record PassResult<G>(@NotNull G graph, int rewriteCount) {}
