package dev.tenon.text;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jetbrains.annotations.NotNull;

/**
 * The result of classifying one text or pair. Immutable.
 *
 * @param label the label with the highest score
 * @param score that label's score
 * @param scores every label's score, in the model's order
 */
public record Classification(
        @NotNull String label,
        float score,
        @NotNull Map<@NotNull String, @NotNull Float> scores,
        @NotNull TokenCount tokenCount) {
    /** Copies the map. */
    public Classification(
            @NotNull String label,
            float score,
            @NotNull Map<@NotNull String, @NotNull Float> scores,
            @NotNull TokenCount tokenCount) {
        this.label = label;
        this.score = score;
        this.scores = Collections.unmodifiableMap(new LinkedHashMap<>(scores));
        this.tokenCount = tokenCount;
    }
}
