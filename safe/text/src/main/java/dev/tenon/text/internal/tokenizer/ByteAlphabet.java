package dev.tenon.text.internal.tokenizer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.text.internal.unicode.AlignedText;
import java.util.Arrays;

/** GPT-2's mapping of the 256 bytes to visible characters. */
final class ByteAlphabet {
    private static final char[] CHARACTERS = new char[256];
    private static final int[] BYTES = new int[0x200];

    static {
        Arrays.fill(BYTES, -1);
        int nextSubstitute = 0x100;
        for (int value = 0; value < CHARACTERS.length; value++) {
            boolean isVisible = (value >= '!' && value <= '~') || (value >= 0xA1 && value != 0xAD);
            CHARACTERS[value] = (char) (isVisible ? value : nextSubstitute++);
            BYTES[CHARACTERS[value]] = value;
        }
    }

    private ByteAlphabet() {}

    static boolean isSpace(int character) {
        return character == CHARACTERS[' '];
    }

    /** Appends one character for each UTF-8 byte of a range of {@code source}. */
    static void encode(AlignedText source, int from, int to, AlignedText target) {
        for (int index = from; index < to; index = source.getNextIndex(index)) {
            int codePoint = source.codePointAt(index);
            if (codePoint < 0x80) {
                target.appendAligned(CHARACTERS[codePoint], source, index);
                continue;
            }
            for (byte value : Character.toString(codePoint).getBytes(UTF_8)) {
                target.appendAligned(CHARACTERS[value & 0xFF], source, index);
            }
        }
    }

    /** The bytes that a token stands for. One with a character outside the alphabet stands for itself. */
    static byte[] decode(String token) {
        byte[] bytes = new byte[token.length()];
        for (int i = 0; i < bytes.length; i++) {
            char character = token.charAt(i);
            if (character >= BYTES.length || BYTES[character] < 0) {
                return token.getBytes(UTF_8);
            }
            bytes[i] = (byte) BYTES[character];
        }
        return bytes;
    }
}
