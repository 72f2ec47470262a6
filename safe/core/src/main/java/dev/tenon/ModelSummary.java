package dev.tenon;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jetbrains.annotations.NotNull;

/**
 * What a model is made of, as it was saved. Immutable.
 *
 * @param parameters the number of values in its weights
 * @param operations how often each kind of operation occurs, sorted by name
 */
public record ModelSummary(long parameters, @NotNull Map<@NotNull String, @NotNull Integer> operations) {
    /** Copies the map. */
    public ModelSummary(long parameters, @NotNull Map<@NotNull String, @NotNull Integer> operations) {
        this.parameters = parameters;
        this.operations = Collections.unmodifiableMap(new TreeMap<>(operations));
    }
}
