package dev.tenon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import dev.tenon.support.Text;
import java.util.Arrays;

/** The elements of string tensors, which lie back to back in one array so that they cross JNI in one piece. */
final class ByteStrings {
    private static final char REPLACEMENT = '\uFFFD';

    private ByteStrings() {}

    static Tensor encode(String[] texts, long[] shape) {
        byte[][] strings = new byte[texts.length][];
        for (int i = 0; i < texts.length; i++) {
            if (texts[i] != null) {
                requireWholeCharacters(texts[i], i);
                strings[i] = texts[i].getBytes(UTF_8);
            }
        }
        return join(strings, shape);
    }

    /** The JDK would write a question mark for half a surrogate pair, and so change the text without a word. */
    private static void requireWholeCharacters(String text, int index) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
                    throw new IllegalArgumentException(
                            "String " + index + " has half a surrogate pair at char " + i + ", which UTF-8 can't hold");
                }
                i++;
            }
        }
    }

    static Tensor join(byte[][] strings, long[] shape) {
        int[] offsets = new int[strings.length + 1];
        for (int i = 0; i < strings.length; i++) {
            if (strings[i] == null) {
                throw new IllegalArgumentException("String " + i + " is null");
            }
            offsets[i + 1] = Shapes.arrayLength((long) offsets[i] + strings[i].length, "bytes of strings");
        }
        byte[] bytes = new byte[offsets[strings.length]];
        for (int i = 0; i < strings.length; i++) {
            System.arraycopy(strings[i], 0, bytes, offsets[i], offsets[i + 1] - offsets[i]);
        }
        return new Tensor(DType.STRING, shape, new Storage.Strings(bytes, offsets));
    }

    static byte[] bytes(Tensor tensor, int index) {
        int[] offsets = ((Storage.Strings) tensor.storage).offsets();
        return Arrays.copyOfRange((byte[]) tensor.storage.array(), offsets[index], offsets[index + 1]);
    }

    static String text(Tensor tensor, int index) {
        int[] offsets = ((Storage.Strings) tensor.storage).offsets();
        String text =
                new String((byte[]) tensor.storage.array(), offsets[index], offsets[index + 1] - offsets[index], UTF_8);
        if (text.indexOf(REPLACEMENT) >= 0 && !Arrays.equals(text.getBytes(UTF_8), bytes(tensor, index))) {
            throw new IllegalStateException(
                    "String " + index + " is not UTF-8 text; read it with getBytes or toByteArrays");
        }
        return text;
    }

    /** The start of an element, quoted, for {@code toString}. */
    static String preview(Tensor tensor, int index, int maxBytes) {
        int[] offsets = ((Storage.Strings) tensor.storage).offsets();
        int length = offsets[index + 1] - offsets[index];
        String start = new String((byte[]) tensor.storage.array(), offsets[index], Math.min(length, maxBytes), UTF_8);
        return '"' + Text.printable(start) + (length > maxBytes ? "...\"" : "\"");
    }
}
