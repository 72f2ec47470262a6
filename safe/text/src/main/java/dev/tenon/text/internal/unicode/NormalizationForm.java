package dev.tenon.text.internal.unicode;

import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.Arrays;

/**
 * Unicode normalization that keeps alignments. The JDK decomposes and composes single characters; it can't normalize
 * the whole text, because it reports no alignments and is quadratic in a run of combining marks.
 */
public enum NormalizationForm {
    NFD(Form.NFD, false),
    NFKD(Form.NFKD, false),
    NFC(Form.NFD, true),
    NFKC(Form.NFKD, true);

    private final Form decomposition;
    private final boolean composes;

    NormalizationForm(Form decomposition, boolean composes) {
        this.decomposition = decomposition;
        this.composes = composes;
    }

    public AlignedText normalize(AlignedText text) {
        if (isUnchanged(text)) {
            return text;
        }
        EditScript script = decompose(text);
        reorderMarks(script);
        return (composes ? compose(script) : script).applyTo(text);
    }

    private boolean isUnchanged(AlignedText text) {
        for (int index = 0; index < text.length(); index = text.getNextIndex(index)) {
            int codePoint = text.codePointAt(index);
            if (codePoint >= 0xA0 && (CharacterClasses.isDecomposable(codePoint) || mayCombine(codePoint))) {
                return false;
            }
        }
        return true;
    }

    /** Whether a code point can compose with an earlier one, or be reordered: marks, and Hangul vowels and finals. */
    private static boolean mayCombine(int codePoint) {
        return CharacterClasses.isMark(codePoint) || (codePoint >= 0x1161 && codePoint <= 0x11C2);
    }

    private EditScript decompose(AlignedText text) {
        EditScript script = new EditScript(text.length());
        for (int index = 0; index < text.length(); index = text.getNextIndex(index)) {
            int codePoint = text.codePointAt(index);
            if (CharacterClasses.isDecomposable(codePoint)) {
                script.replace(1, Normalizer.normalize(Character.toString(codePoint), decomposition));
            } else {
                script.add(codePoint, 1);
            }
        }
        return script;
    }

    private static void reorderMarks(EditScript script) {
        int runStart = 0;
        for (int index = 0; index <= script.size(); index++) {
            if (index == script.size() || CharacterClasses.getCombiningClass(script.getCodePoint(index)) == 0) {
                if (index - runStart > 1) {
                    sortByCombiningClass(script, runStart, index);
                }
                runStart = index + 1;
            }
        }
    }

    /** A stable sort. Each key holds the combining class, the index, the code point and the consumed count (0 or 1). */
    private static void sortByCombiningClass(EditScript script, int from, int to) {
        long[] keys = new long[to - from];
        for (int i = 0; i < keys.length; i++) {
            int codePoint = script.getCodePoint(from + i);
            keys[i] = (long) CharacterClasses.getCombiningClass(codePoint) << 54
                    | (long) i << 22
                    | (long) codePoint << 1
                    | script.getConsumedCount(from + i);
        }
        Arrays.sort(keys);
        for (int i = 0; i < keys.length; i++) {
            script.set(from + i, (int) (keys[i] >> 1) & 0x1FFFFF, (int) keys[i] & 1);
        }
    }

    private static EditScript compose(EditScript decomposed) {
        EditScript result = new EditScript(decomposed.size());
        int starterIndex = -1;
        int previousClass = 0;
        for (int index = 0; index < decomposed.size(); index++) {
            int codePoint = decomposed.getCodePoint(index);
            int consumedCount = decomposed.getConsumedCount(index);
            int combiningClass = CharacterClasses.getCombiningClass(codePoint);
            boolean isBlocked = starterIndex < 0 || (previousClass != 0 && previousClass >= combiningClass);
            int composite = isBlocked ? -1 : composePair(result.getCodePoint(starterIndex), codePoint);
            if (composite >= 0) {
                result.set(starterIndex, composite, result.getConsumedCount(starterIndex) + consumedCount);
            } else {
                starterIndex = combiningClass == 0 ? result.size() : starterIndex;
                previousClass = combiningClass;
                result.add(codePoint, consumedCount);
            }
        }
        return result;
    }

    /** The primary composite of two code points, or -1. */
    private static int composePair(int starter, int next) {
        if (!mayCombine(next)) {
            return -1;
        }
        String composed = Normalizer.normalize(Character.toString(starter) + Character.toString(next), Form.NFC);
        int composite = composed.codePointAt(0);
        return composed.length() == Character.charCount(composite) && CharacterClasses.isDecomposable(composite)
                ? composite
                : -1;
    }
}
