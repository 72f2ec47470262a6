package dev.tenon.text.internal.unicode;

import java.util.Arrays;

/** A growable array of {@code int}. Not thread-safe. */
public final class IntList {
    private int[] values;
    private int size;

    public IntList(int capacity) {
        values = new int[capacity];
    }

    public void add(int value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, size + size / 2 + 8);
        }
        values[size++] = value;
    }

    public int get(int index) {
        return values[index];
    }

    public void set(int index, int value) {
        values[index] = value;
    }

    public int size() {
        return size;
    }

    /** Removes the values from index {@code newSize} on. */
    public void truncate(int newSize) {
        size = newSize;
    }
}
