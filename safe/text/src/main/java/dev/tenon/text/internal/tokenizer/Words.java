package dev.tenon.text.internal.tokenizer;

import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.IntList;

/**
 * Non-empty ranges of a text, in order, which the model tokenizes one at a time.
 *
 * @param bounds the start and the end of each range
 */
record Words(AlignedText text, IntList bounds) {
    /** No ranges yet. */
    Words(AlignedText text) {
        this(text, new IntList(16));
    }

    /** Adds a range, unless it is empty. */
    void add(int start, int end) {
        if (start < end) {
            bounds.add(start);
            bounds.add(end);
        }
    }

    int size() {
        return bounds.size() / 2;
    }

    int getStart(int index) {
        return bounds.get(2 * index);
    }

    int getEnd(int index) {
        return bounds.get(2 * index + 1);
    }

    /** The words that {@code rewriter} writes for each of these. */
    Words rewrite(Rewriter rewriter) {
        Words result = new Words(new AlignedText(bounds.size() == 0 ? 0 : getEnd(size() - 1) - getStart(0) + 1));
        for (int i = 0; i < size(); i++) {
            int start = result.text.length();
            rewriter.append(text, getStart(i), getEnd(i), result.text);
            result.add(start, result.text.length());
        }
        return result;
    }

    /** Appends the new form of a range of {@code source} to {@code target}. */
    interface Rewriter {
        void append(AlignedText source, int from, int to, AlignedText target);
    }
}
