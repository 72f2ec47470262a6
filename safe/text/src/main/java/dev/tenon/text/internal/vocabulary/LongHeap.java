package dev.tenon.text.internal.vocabulary;

import java.util.Arrays;

/** A binary min-heap of {@code long}. Not thread-safe. */
final class LongHeap {
    private long[] values;
    private int size;

    LongHeap(int capacity) {
        values = new long[capacity];
    }

    boolean isEmpty() {
        return size == 0;
    }

    void add(long value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, size + size / 2 + 8);
        }
        int index = size++;
        while (index > 0 && values[(index - 1) / 2] > value) {
            values[index] = values[(index - 1) / 2];
            index = (index - 1) / 2;
        }
        values[index] = value;
    }

    long removeMinimum() {
        long minimum = values[0];
        long last = values[--size];
        int index = 0;
        for (int child = 1; child < size; child = 2 * index + 1) {
            int smaller = child + 1 < size && values[child + 1] < values[child] ? child + 1 : child;
            if (values[smaller] >= last) {
                break;
            }
            values[index] = values[smaller];
            index = smaller;
        }
        values[index] = last;
        return minimum;
    }
}
