package dev.tenon.text;

import dev.tenon.text.internal.tokenizer.EncodedText;
import java.util.List;
import org.jetbrains.annotations.NotNull;

/**
 * How much of a text, or of a pair of texts, a model has read. Immutable.
 *
 * @param count the number of tokens, including the prompt and the special tokens
 * @param isTruncated whether tokens were removed to meet the model's maximum length
 */
public record TokenCount(int count, boolean isTruncated) {
    /** The sum of the counts, for a usage report. It saturates at {@link Integer#MAX_VALUE}. */
    public static int sum(@NotNull List<@NotNull TokenCount> tokenCounts) {
        return Math.clamp(tokenCounts.stream().mapToLong(TokenCount::count).sum(), 0, Integer.MAX_VALUE);
    }

    static TokenCount of(EncodedText tokens) {
        return new TokenCount(tokens.size(), tokens.isTruncated());
    }
}
