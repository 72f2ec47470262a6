package dev.tenon.text.internal.vocabulary;

import dev.tenon.text.internal.unicode.AlignedText;
import dev.tenon.text.internal.unicode.IntList;
import org.jetbrains.annotations.Nullable;

/** Maps strings to non-negative values, for prefix searches. A node is an integer. Concurrent reads are safe. */
public final class Trie {
    public static final int ROOT = 0;
    public static final int ABSENT = LongIntMap.ABSENT;

    private final LongIntMap children = new LongIntMap();
    private final IntList values = new IntList(16);

    public Trie() {
        values.add(ABSENT);
    }

    public void put(String key, int value) {
        int node = ROOT;
        for (int i = 0; i < key.length(); i++) {
            int child = findChild(node, key.charAt(i));
            if (child == ABSENT) {
                child = values.size();
                values.add(ABSENT);
                children.put(LongIntMap.toKey(node, key.charAt(i)), child);
            }
            node = child;
        }
        values.set(node, value);
    }

    /** The longest non-empty key at {@code from} that ends by {@code to}, or null. */
    public @Nullable Match findLongest(AlignedText text, int from, int to) {
        int value = ABSENT;
        int end = from;
        int node = ROOT;
        for (int index = from; index < to; index++) {
            node = findChild(node, text.charAt(index));
            if (node == ABSENT) {
                break;
            }
            if (getValue(node) != ABSENT) {
                value = getValue(node);
                end = index + 1;
            }
        }
        return value == ABSENT ? null : new Match(value, end);
    }

    int findChild(int node, char label) {
        return children.get(LongIntMap.toKey(node, label));
    }

    int getValue(int node) {
        return values.get(node);
    }

    /** A key's value, and the index where the key ends in the text. */
    public record Match(int value, int end) {}
}
