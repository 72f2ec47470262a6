package dev.tenon.text.internal.unicode;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import java.util.Arrays;

/**
 * UTF-16 text in which each {@code char} has the range of the caller's string that it came from. It holds no unpaired
 * surrogate. Not thread-safe.
 */
public final class AlignedText implements CharSequence {
    /** Bounds the memory that normalizers can take by expanding a text. */
    private static final int MAX_LENGTH = 1 << 26;

    private char[] chars;
    private int[] starts;
    private int[] ends;
    private int length;

    public AlignedText(int capacity) {
        chars = new char[capacity];
        starts = new int[capacity];
        ends = new int[capacity];
    }

    /** The text, with U+FFFD for each unpaired surrogate. */
    public static AlignedText of(String text) {
        AlignedText result = new AlignedText(text.length());
        for (int index = 0; index < text.length(); index = result.length) {
            int codePoint = text.codePointAt(index);
            boolean isUnpaired = codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
            result.append(isUnpaired ? 0xFFFD : codePoint, index, index + Character.charCount(codePoint));
        }
        return result;
    }

    /** Appends a code point that stands for the range from {@code start} to {@code end} of the caller's string. */
    public void append(int codePoint, int start, int end) {
        if (Character.isBmpCodePoint(codePoint)) {
            appendChar((char) codePoint, start, end);
        } else {
            appendChar(Character.highSurrogate(codePoint), start, end);
            appendChar(Character.lowSurrogate(codePoint), start, end);
        }
    }

    /** Appends a code point that has the alignment of {@code source} at {@code index}. */
    public void appendAligned(int codePoint, AlignedText source, int index) {
        append(codePoint, source.starts[index], source.ends[index]);
    }

    /** Appends a string whose characters all have the alignment of {@code source} at {@code index}. */
    public void appendAligned(String text, AlignedText source, int index) {
        for (int i = 0; i < text.length(); i++) {
            appendChar(text.charAt(i), source.starts[index], source.ends[index]);
        }
    }

    /** Appends a range of {@code source} with its alignments. */
    public void appendRange(AlignedText source, int from, int to) {
        ensureCapacity(length + to - from);
        System.arraycopy(source.chars, from, chars, length, to - from);
        System.arraycopy(source.starts, from, starts, length, to - from);
        System.arraycopy(source.ends, from, ends, length, to - from);
        length += to - from;
    }

    private void appendChar(char value, int start, int end) {
        ensureCapacity(length + 1);
        chars[length] = value;
        starts[length] = start;
        ends[length++] = end;
    }

    private void ensureCapacity(int required) {
        if (required > chars.length) {
            grow(required);
        }
    }

    private void grow(int required) {
        if (required > MAX_LENGTH) {
            throw new TenonException(
                    ErrorCode.RESOURCE_EXHAUSTED,
                    "The tokenizer expands the text past the limit of " + MAX_LENGTH + " characters");
        }
        int capacity = Math.min(MAX_LENGTH, required + required / 2 + 8);
        chars = Arrays.copyOf(chars, capacity);
        starts = Arrays.copyOf(starts, capacity);
        ends = Arrays.copyOf(ends, capacity);
    }

    /** Where the source of the character at {@code index} starts in the caller's string. */
    public int getStart(int index) {
        return starts[index];
    }

    /** Where the source of the character at {@code index} ends in the caller's string. */
    public int getEnd(int index) {
        return ends[index];
    }

    public int codePointAt(int index) {
        return Character.codePointAt(chars, index, length);
    }

    /** The index of the code point after the one at {@code index}. */
    public int getNextIndex(int index) {
        return Character.isHighSurrogate(chars[index]) && index + 1 < length ? index + 2 : index + 1;
    }

    public String substring(int from, int to) {
        return new String(chars, from, to - from);
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public char charAt(int index) {
        return chars[index];
    }

    /** A range of this text, which is this object itself if it is the whole range. */
    @Override
    public AlignedText subSequence(int from, int to) {
        if (from == 0 && to == length) {
            return this;
        }
        AlignedText result = new AlignedText(to - from);
        result.appendRange(this, from, to);
        return result;
    }

    @Override
    public String toString() {
        return substring(0, length);
    }
}
