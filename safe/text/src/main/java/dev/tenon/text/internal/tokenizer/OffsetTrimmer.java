package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.unicode.CharacterClasses;

/**
 * Removes the spaces at the ends of a byte-level token from its offsets.
 *
 * @param hasPrefixSpace whether a single space before the first token was added by the pre-tokenizer
 */
record OffsetTrimmer(boolean hasPrefixSpace) {
    /** Updates the start and the end of the token at {@code index}, whose offsets refer to {@code text}. */
    void trim(String token, String text, boolean isFirst, EncodedText encoded, int index) {
        int start = encoded.starts()[index];
        int end = encoded.ends()[index];
        int leadingCount = 0;
        while (leadingCount < token.length() && isSpace(token.charAt(leadingCount))) {
            leadingCount++;
        }
        if (hasPrefixSpace && leadingCount == 1 && (isFirst || start == 0)) {
            leadingCount = 0;
        }
        for (int i = 0; i < leadingCount && start < end; i++) {
            start = text.offsetByCodePoints(start, 1);
        }
        for (int i = token.length() - 1; i >= 0 && isSpace(token.charAt(i)) && start < end; i--) {
            end = text.offsetByCodePoints(end, -1);
        }
        encoded.starts()[index] = start;
        encoded.ends()[index] = end;
    }

    private static boolean isSpace(char character) {
        return ByteAlphabet.isSpace(character) || CharacterClasses.isWhitespace(character);
    }
}
