package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.json.Settings;
import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.CharacterClasses;
import dev.tenon.text.internal.unicode.IntList;
import dev.tenon.text.internal.unicode.MatchFinder;
import dev.tenon.text.internal.unicode.NormalizationForm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/** Creates the normalizers, which rewrite a text before it is split. Each is thread-safe and leaves its input intact. */
final class Normalizers {
    private static final int CAPITAL_I_WITH_DOT = 0x130;
    private static final int COMBINING_DOT = 0x307;
    private static final int REMOVED = -1;

    private Normalizers() {}

    static UnaryOperator<AlignedText> create(Settings settings) {
        if (settings.keys().isEmpty()) {
            return UnaryOperator.identity();
        }
        String type = settings.getString("type");
        return switch (type) {
            case "Sequence" ->
                chain(settings.getSections("normalizers").stream()
                        .map(Normalizers::create)
                        .toList());
            case "BertNormalizer" -> createBert(settings);
            case "NFC", "NFD", "NFKC", "NFKD" -> NormalizationForm.valueOf(type)::normalize;
            case "Lowercase" -> Normalizers::toLowerCase;
            case "StripAccents" -> mapCodePoints(codePoint -> CharacterClasses.isMark(codePoint) ? REMOVED : codePoint);
            case "Nmt" -> mapCodePoints(Normalizers::mapNmt);
            case "Precompiled" -> new PrecompiledNormalizer(settings);
            case "Strip" ->
                createStrip(settings.getBoolean("strip_left", true), settings.getBoolean("strip_right", true));
            case "Replace" -> createReplace(settings);
            case "Prepend" -> {
                String prefix = settings.getString("prepend");
                yield text -> {
                    AlignedText result = new AlignedText(prefix.length() + text.length());
                    result.appendAligned(prefix, text, 0);
                    result.appendRange(text, 0, text.length());
                    return result;
                };
            }
            case "ByteLevel" ->
                text -> {
                    AlignedText result = new AlignedText(text.length());
                    ByteAlphabet.encode(text, 0, text.length(), result);
                    return result;
                };
            default -> throw settings.createUnsupportedError("type", "see docs/text.md for the supported normalizers");
        };
    }

    /** No step is given an empty text. */
    private static UnaryOperator<AlignedText> chain(List<UnaryOperator<AlignedText>> steps) {
        return text -> {
            AlignedText result = text;
            for (int i = 0; i < steps.size() && !result.isEmpty(); i++) {
                result = steps.get(i).apply(result);
            }
            return result;
        };
    }

    private static UnaryOperator<AlignedText> createBert(Settings settings) {
        boolean lowercases = settings.getBoolean("lowercase", true);
        List<UnaryOperator<AlignedText>> steps = new ArrayList<>();
        if (settings.getBoolean("clean_text", true)) {
            steps.add(mapCodePoints(Normalizers::mapBertControl));
        }
        if (settings.getBoolean("handle_chinese_chars", true)) {
            steps.add(Normalizers::separateChinese);
        }
        if (settings.getBoolean("strip_accents", lowercases)) {
            steps.add(NormalizationForm.NFD::normalize);
            steps.add(mapCodePoints(codePoint -> CharacterClasses.isNonspacingMark(codePoint) ? REMOVED : codePoint));
        }
        if (lowercases) {
            steps.add(Normalizers::toLowerCase);
        }
        return chain(steps);
    }

    private static int mapBertControl(int codePoint) {
        if (CharacterClasses.isControl(codePoint)) {
            return REMOVED;
        }
        return CharacterClasses.isWhitespace(codePoint) ? ' ' : codePoint;
    }

    private static int mapNmt(int codePoint) {
        return switch (codePoint) {
            case '\t', '\n', '\f', '\r', 0x1680, 0x2028, 0x2029, 0x2581, 0xFEFF, 0xFFFD -> ' ';
            case 0x200B, 0x200C, 0x200D, 0x200E, 0x200F -> ' ';
            case 0x7F, 0x8F, 0x9F -> REMOVED;
            default -> codePoint > 0 && codePoint < ' ' ? REMOVED : codePoint;
        };
    }

    /** Replaces each code point, or removes it. A text that stays the same is not copied. */
    private static UnaryOperator<AlignedText> mapCodePoints(IntUnaryOperator mapping) {
        return text -> {
            int index = findFirst(text, codePoint -> mapping.applyAsInt(codePoint) != codePoint);
            if (index == text.length()) {
                return text;
            }
            AlignedText result = new AlignedText(text.length());
            result.appendRange(text, 0, index);
            for (; index < text.length(); index = text.getNextIndex(index)) {
                int mapped = mapping.applyAsInt(text.codePointAt(index));
                if (mapped != REMOVED) {
                    result.appendAligned(mapped, text, index);
                }
            }
            return result;
        };
    }

    /** The index of the first code point that satisfies {@code predicate}, or the text's length. */
    private static int findFirst(AlignedText text, IntPredicate predicate) {
        int index = 0;
        while (index < text.length() && !predicate.test(text.codePointAt(index))) {
            index = text.getNextIndex(index);
        }
        return index;
    }

    private static AlignedText separateChinese(AlignedText text) {
        if (findFirst(text, CharacterClasses::isChinese) == text.length()) {
            return text;
        }
        AlignedText result = new AlignedText(text.length());
        for (int index = 0; index < text.length(); index = text.getNextIndex(index)) {
            int codePoint = text.codePointAt(index);
            if (CharacterClasses.isChinese(codePoint)) {
                result.appendAligned(' ', text, index);
                result.appendAligned(codePoint, text, index);
                result.appendAligned(' ', text, index);
            } else {
                result.appendAligned(codePoint, text, index);
            }
        }
        return result;
    }

    /** Maps each code point without context, so a final sigma is not treated specially. */
    private static AlignedText toLowerCase(AlignedText text) {
        AlignedText result = new AlignedText(text.length());
        for (int index = 0; index < text.length(); index = text.getNextIndex(index)) {
            int codePoint = text.codePointAt(index);
            result.appendAligned(Character.toLowerCase(codePoint), text, index);
            if (codePoint == CAPITAL_I_WITH_DOT) {
                result.appendAligned(COMBINING_DOT, text, index);
            }
        }
        return result;
    }

    private static UnaryOperator<AlignedText> createStrip(boolean stripsStart, boolean stripsEnd) {
        return text -> {
            int from = stripsStart ? findFirst(text, codePoint -> !CharacterClasses.isWhitespace(codePoint)) : 0;
            int to = text.length();
            while (stripsEnd && to > from && CharacterClasses.isWhitespace(text.charAt(to - 1))) {
                to--;
            }
            return text.subSequence(from, to);
        };
    }

    /** The replacement takes the alignment of the last character that it replaces. */
    static UnaryOperator<AlignedText> createReplace(Settings settings) {
        MatchFinder finder = Patterns.read(settings);
        String content = settings.getString("content");
        return text -> {
            IntList matches = new IntList(16);
            finder.findMatches(text, 0, text.length(), matches);
            if (matches.size() == 0) {
                return text;
            }
            AlignedText result = new AlignedText(text.length());
            int copiedEnd = 0;
            for (int i = 0; i < matches.size(); i += 2) {
                result.appendRange(text, copiedEnd, matches.get(i));
                copiedEnd = matches.get(i + 1);
                result.appendAligned(content, text, Math.max(0, copiedEnd - 1));
            }
            result.appendRange(text, copiedEnd, text.length());
            return result;
        };
    }
}
