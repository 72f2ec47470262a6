package dev.tenon.text.internal.tokenizer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.EditScript;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jetbrains.annotations.Nullable;

/**
 * SentencePiece's character map: the byte count of a double-array trie over UTF-8, the trie, and the NUL-terminated
 * replacements that its leaves point to.
 */
final class PrecompiledNormalizer implements UnaryOperator<AlignedText> {
    private static final String KEY = "precompiled_charsmap";
    private static final Pattern GRAPHEME = Pattern.compile("\\X");
    /** {@code tokenizers} looks up longer graphemes one code point at a time. */
    private static final int MAX_GRAPHEME_BYTE_COUNT = 5;

    private final Settings settings;
    private final int[] units;
    private final byte[] replacements;
    /** The replacement of each ASCII character; null if it has none. */
    private final String[] asciiReplacements = new String[0x80];

    PrecompiledNormalizer(Settings settings) {
        this.settings = settings;
        ByteBuffer map = decodeBase64(settings);
        int trieByteCount = map.remaining() < Integer.BYTES ? -1 : map.getInt();
        if (trieByteCount < Integer.BYTES || trieByteCount > map.remaining()) {
            throw settings.createInvalidError(KEY, "is truncated");
        }
        units = new int[trieByteCount / Integer.BYTES];
        map.asIntBuffer().get(units);
        replacements = new byte[map.remaining() - trieByteCount];
        map.get(Integer.BYTES + trieByteCount, replacements);
        for (int character = 0; character < asciiReplacements.length; character++) {
            asciiReplacements[character] = findReplacement(new byte[] {(byte) character});
        }
    }

    private static ByteBuffer decodeBase64(Settings settings) {
        try {
            return ByteBuffer.wrap(Base64.getDecoder().decode(settings.getString(KEY)))
                    .order(ByteOrder.LITTLE_ENDIAN);
        } catch (IllegalArgumentException e) {
            throw settings.createInvalidError(KEY, "is not Base64: " + e.getMessage());
        }
    }

    @Override
    public AlignedText apply(AlignedText text) {
        EditScript script = new EditScript(text.length());
        Matcher graphemes = GRAPHEME.matcher(text);
        int start = 0;
        while (start < text.length()) {
            char first = text.charAt(start);
            if (first < 0x80 && first != '\r' && (start + 1 == text.length() || text.charAt(start + 1) < 0x80)) {
                addCodePoint(first, asciiReplacements[first], script);
                start++;
            } else {
                int end = graphemes.find(start) ? graphemes.end() : text.length();
                addGrapheme(text.substring(start, end), script);
                start = end;
            }
        }
        return script.applyTo(text);
    }

    private void addGrapheme(String grapheme, EditScript script) {
        byte[] bytes = grapheme.getBytes(UTF_8);
        int codePointCount = grapheme.codePointCount(0, grapheme.length());
        String replacement = bytes.length <= MAX_GRAPHEME_BYTE_COUNT ? findReplacement(bytes) : null;
        if (replacement != null) {
            script.replace(codePointCount, replacement);
        } else if (codePointCount == 1) {
            script.add(grapheme.codePointAt(0), 1);
        } else {
            grapheme.codePoints()
                    .forEach(codePoint -> addCodePoint(
                            codePoint,
                            findReplacement(Character.toString(codePoint).getBytes(UTF_8)),
                            script));
        }
    }

    private static void addCodePoint(int codePoint, @Nullable String replacement, EditScript script) {
        if (replacement == null) {
            script.add(codePoint, 1);
        } else {
            script.replace(1, replacement);
        }
    }

    /** The replacement for the shortest prefix of {@code key} that has one, as in {@code tokenizers}. */
    private @Nullable String findReplacement(byte[] key) {
        int node = getChildOffset(units[0]);
        for (int i = 0; i < key.length && key[i] != 0; i++) {
            int label = key[i] & 0xFF;
            node ^= label;
            int unit = getUnit(node);
            if ((unit & 0x800000FF) != label) {
                return null;
            }
            node ^= getChildOffset(unit);
            if ((unit & 0x100) != 0) {
                return readReplacement(getUnit(node) & 0x7FFFFFFF);
            }
        }
        return null;
    }

    private static int getChildOffset(int unit) {
        return (unit >>> 10) << ((unit & 0x200) >>> 6);
    }

    private int getUnit(int index) {
        if (index < 0 || index >= units.length) {
            throw settings.createInvalidError(KEY, "refers to unit " + index + " of " + units.length);
        }
        return units[index];
    }

    private String readReplacement(int offset) {
        if (offset > replacements.length) {
            throw settings.createInvalidError(KEY, "refers to byte " + offset + " of " + replacements.length);
        }
        int end = offset;
        while (end < replacements.length && replacements[end] != 0) {
            end++;
        }
        return new String(replacements, offset, end - offset, UTF_8);
    }
}
