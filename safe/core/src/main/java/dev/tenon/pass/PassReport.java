package dev.tenon.pass;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.NotNull;

/**
 * What a {@link PassPipeline} did. Immutable.
 *
 * @param graph the result of the last pass
 * @param rewrites the passes that changed the graph, in order
 * @param <G> the back end's graph
 */
public record PassReport<G>(@NotNull G graph, @NotNull List<@NotNull Rewrite> rewrites) {
    /** Copies the list. */
    public PassReport {
        rewrites = List.copyOf(rewrites);
    }

    /** One pass that changed the graph, in {@code count} places. Immutable. */
    public record Rewrite(@NotNull Class<?> type, @NotNull String name, int count) {}

    /** Whether a pass of this class changed the graph. */
    public boolean wasApplied(@NotNull Class<?> type) {
        return rewrites.stream().anyMatch(rewrite -> rewrite.type() == type);
    }

    /** The lines of {@code Plan.rewrites()}, such as {@code folded batch norm: 3}; one for each name. */
    public @NotNull List<@NotNull String> describe() {
        Map<String, Integer> counts = new LinkedHashMap<>();
        rewrites.forEach(rewrite -> counts.merge(rewrite.name(), rewrite.count(), Integer::sum));
        return counts.entrySet().stream()
                .map(entry -> entry.getKey() + ": " + entry.getValue())
                .toList();
    }
}
