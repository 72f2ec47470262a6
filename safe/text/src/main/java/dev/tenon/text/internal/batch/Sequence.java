package dev.tenon.text.internal.batch;

import dev.tenon.text.internal.tokenizer.EncodedText;

/**
 * One input of a model.
 *
 * @param promptLength how many of the leading tokens belong to a prompt
 */
public record Sequence(EncodedText tokens, int promptLength) {
    int length() {
        return tokens.size();
    }
}
