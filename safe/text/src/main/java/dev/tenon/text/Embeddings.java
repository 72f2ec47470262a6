package dev.tenon.text;

import dev.tenon.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.annotations.NotNull;

/**
 * The vectors of some texts, and how much of each text was read. Immutable.
 *
 * @param vectors float32[texts, dimension]
 * @param tokenCounts one for each text
 */
public record Embeddings(@NotNull Tensor vectors, @NotNull List<@NotNull TokenCount> tokenCounts) {
    /** Copies the list. */
    public Embeddings(@NotNull Tensor vectors, @NotNull List<@NotNull TokenCount> tokenCounts) {
        this.vectors = vectors;
        this.tokenCounts = List.copyOf(tokenCounts);
    }

    /** A copy of the vector of the text at {@code index}. */
    public float @NotNull [] getVector(int index) {
        return vectors.slice(index, index + 1L).toFloatArray();
    }

    /** A copy of each text's vector, in order. */
    public @NotNull List<float @NotNull []> getVectors() {
        return IntStream.range(0, tokenCounts.size()).mapToObj(this::getVector).toList();
    }
}
