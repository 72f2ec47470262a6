package dev.tenon.text;

import dev.tenon.text.internal.tokenizer.EncodedText;
import dev.tenon.text.internal.tokenizer.TokenizerPipeline;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.NotNull;

/** The tokens of a text or of a pair of texts, without padding. Immutable and thread-safe; arrays are copies. */
public final class Encoding {
    private final EncodedText encoded;
    private final TokenizerPipeline pipeline;

    Encoding(EncodedText encoded, TokenizerPipeline pipeline) {
        this.encoded = encoded;
        this.pipeline = pipeline;
    }

    /** The number of tokens, including the special ones. */
    public int size() {
        return encoded.size();
    }

    /** Each token's id. */
    public int @NotNull [] ids() {
        return encoded.ids().clone();
    }

    /** Each token's type id, which tells most models the first text of a pair from the second. */
    public int @NotNull [] typeIds() {
        return encoded.typeIds().clone();
    }

    /** Each token as the vocabulary spells it, such as {@code ##ing}. */
    public @NotNull List<@NotNull String> tokens() {
        return Arrays.stream(encoded.ids())
                .mapToObj(id -> Objects.requireNonNullElse(pipeline.findToken(id), ""))
                .toList();
    }

    /** Where each token starts in its text, as an index for {@link String#substring}; 0 for an inserted special token. */
    public int @NotNull [] startOffsets() {
        return encoded.starts().clone();
    }

    /** Where each token ends in its text, exclusive; 0 for an inserted special token. */
    public int @NotNull [] endOffsets() {
        return encoded.ends().clone();
    }

    /** Whether tokens were removed to meet the maximum length. */
    public boolean isTruncated() {
        return encoded.isTruncated();
    }

    @Override
    public @NotNull String toString() {
        return "Encoding[" + size() + " tokens" + (isTruncated() ? ", truncated]" : "]");
    }
}
