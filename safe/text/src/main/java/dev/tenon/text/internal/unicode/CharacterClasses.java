package dev.tenon.text.internal.unicode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.regex.Pattern;

/**
 * Unicode properties as {@code tokenizers} sees them. It takes several from tables that are older than the JDK's, so
 * those are read from {@code classes.txt}, which {@code generators/make_unicode_tables.py} measures.
 */
public final class CharacterClasses {
    private static final BitSet CONTROL = new BitSet();
    private static final BitSet NONSPACING = new BitSet();
    private static final BitSet MARK = new BitSet();
    private static final BitSet PUNCTUATION = new BitSet();
    private static final BitSet DECOMPOSABLE = new BitSet();
    /** By code point. No non-starter lies beyond the first two planes. */
    private static final byte[] COMBINING_CLASSES = new byte[0x20000];

    private static final Pattern WORD = Pattern.compile("\\w", Pattern.UNICODE_CHARACTER_CLASS);

    static {
        try (InputStream stream = requireNonNull(CharacterClasses.class.getResourceAsStream("classes.txt"))) {
            new String(stream.readAllBytes(), UTF_8).lines().skip(1).forEach(CharacterClasses::parseLine);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private CharacterClasses() {}

    private static void parseLine(String line) {
        String[] fields = line.split(" ", -1);
        BitSet members = new BitSet();
        for (int i = 1; i < fields.length; i++) {
            String[] range = fields[i].split("-", -1);
            members.set(Integer.parseInt(range[0], 16), Integer.parseInt(range[range.length - 1], 16) + 1);
        }
        switch (fields[0]) {
            case "control" -> CONTROL.or(members);
            case "nonspacing" -> NONSPACING.or(members);
            case "mark" -> MARK.or(members);
            case "punctuation" -> PUNCTUATION.or(members);
            case "decomposable" -> DECOMPOSABLE.or(members);
            default ->
                members.stream().forEach(member -> COMBINING_CLASSES[member] = (byte) Integer.parseInt(fields[0]));
        }
    }

    /** Control, format and private-use characters and U+FFFD, except tab, line feed and carriage return. */
    public static boolean isControl(int codePoint) {
        return CONTROL.get(codePoint);
    }

    public static boolean isNonspacingMark(int codePoint) {
        return NONSPACING.get(codePoint);
    }

    public static boolean isMark(int codePoint) {
        return MARK.get(codePoint);
    }

    /** Unicode punctuation and the ASCII symbols. */
    public static boolean isPunctuation(int codePoint) {
        return PUNCTUATION.get(codePoint);
    }

    /** Unicode's White_Space property, which differs from {@link Character#isWhitespace}. */
    public static boolean isWhitespace(int codePoint) {
        return codePoint <= 0x85
                ? codePoint == ' ' || (codePoint >= '\t' && codePoint <= '\r') || codePoint == 0x85
                : Character.isSpaceChar(codePoint);
    }

    /** Python's {@code str.strip}, which also removes the four information separators. */
    public static String stripLikePython(String text) {
        int from = 0;
        int to = text.length();
        while (from < to && isPythonSpace(text.charAt(from))) {
            from++;
        }
        while (from < to && isPythonSpace(text.charAt(to - 1))) {
            to--;
        }
        return text.substring(from, to);
    }

    private static boolean isPythonSpace(char character) {
        return isWhitespace(character) || (character >= 0x1C && character <= 0x1F);
    }

    public static boolean isNumeric(int codePoint) {
        int type = Character.getType(codePoint);
        return type == Character.DECIMAL_DIGIT_NUMBER
                || type == Character.LETTER_NUMBER
                || type == Character.OTHER_NUMBER;
    }

    public static boolean isWordCharacter(int codePoint) {
        return WORD.matcher(Character.toString(codePoint)).matches();
    }

    /** The ideographs that BERT's normalizer separates with spaces. */
    public static boolean isChinese(int codePoint) {
        return codePoint >= 0x3400
                && (codePoint <= 0x4DBF
                        || (codePoint >= 0x4E00 && codePoint <= 0x9FFF)
                        || (codePoint >= 0xF900 && codePoint <= 0xFAFF)
                        || (codePoint >= 0x20000 && codePoint <= 0x2A6DF)
                        || (codePoint >= 0x2A700 && codePoint <= 0x2B81F)
                        || (codePoint >= 0x2B920 && codePoint <= 0x2CEAF)
                        || (codePoint >= 0x2F800 && codePoint <= 0x2FA1F));
    }

    /** Whether the code point has a canonical or a compatibility decomposition. */
    static boolean isDecomposable(int codePoint) {
        return DECOMPOSABLE.get(codePoint);
    }

    /** The canonical combining class of a code point that has no decomposition. */
    static int getCombiningClass(int codePoint) {
        return codePoint < COMBINING_CLASSES.length ? COMBINING_CLASSES[codePoint] & 0xFF : 0;
    }
}
