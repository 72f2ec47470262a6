package dev.tenon.text.internal.vocabulary;

/** An open-addressing hash map from non-negative {@code long} keys. Concurrent reads are safe. */
final class LongIntMap {
    static final int ABSENT = -1;

    /** Each key plus one, so that zero marks a free slot. */
    private long[] keys = new long[16];

    private int[] values = new int[16];
    private int size;

    /** The key for an ordered pair of non-negative integers. */
    static long toKey(int first, int second) {
        return (long) first << 32 | second;
    }

    int get(long key) {
        int slot = findSlot(key);
        return keys[slot] == 0 ? ABSENT : values[slot];
    }

    void put(long key, int value) {
        if (size >= keys.length / 2) {
            grow();
        }
        int slot = findSlot(key);
        size += keys[slot] == 0 ? 1 : 0;
        keys[slot] = key + 1;
        values[slot] = value;
    }

    private int findSlot(long key) {
        int mask = keys.length - 1;
        int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask));
        while (keys[slot] != 0 && keys[slot] != key + 1) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] oldKeys = keys;
        int[] oldValues = values;
        keys = new long[oldKeys.length * 2];
        values = new int[keys.length];
        size = 0;
        for (int slot = 0; slot < oldKeys.length; slot++) {
            if (oldKeys[slot] != 0) {
                put(oldKeys[slot] - 1, oldValues[slot]);
            }
        }
    }
}
