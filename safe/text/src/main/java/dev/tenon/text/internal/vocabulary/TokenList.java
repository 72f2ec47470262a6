package dev.tenon.text.internal.vocabulary;

import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.IntList;

/** Token ids, each with its range in the caller's string. Not thread-safe. */
public final class TokenList {
    private final IntList ids = new IntList(32);
    private final IntList starts = new IntList(32);
    private final IntList ends = new IntList(32);

    /** Adds the token for a non-empty range of {@code text}. */
    public void add(int id, AlignedText text, int from, int to) {
        ids.add(id);
        starts.add(text.getStart(from));
        ends.add(text.getEnd(to - 1));
    }

    public int size() {
        return ids.size();
    }

    public int getId(int index) {
        return ids.get(index);
    }

    public int getStart(int index) {
        return starts.get(index);
    }

    public int getEnd(int index) {
        return ends.get(index);
    }

    void truncate(int newSize) {
        ids.truncate(newSize);
        starts.truncate(newSize);
        ends.truncate(newSize);
    }
}
