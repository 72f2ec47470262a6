package dev.tenon.text.internal.batch;

import java.util.ArrayList;
import java.util.List;

/** The sequences of one call of a model. Its limits bound that call's memory. Not thread-safe. */
final class Batch {
    /** Enough rows for matrix products to run at full speed. A single longer sequence is a batch of its own. */
    private static final int MAX_TOKEN_COUNT = 1024;
    /** Padding is not computed, but a prepared plan reserves memory for it. */
    private static final int MAX_PADDED_TOKEN_COUNT = 4 * MAX_TOKEN_COUNT;

    private final List<Sequence> sequences = new ArrayList<>();
    private int tokenCount;
    private int maxLength;

    List<Sequence> sequences() {
        return sequences;
    }

    /** The longest sequence's length, rounded up to one of a few sizes, because each new shape takes a new plan. */
    int getPaddedLength() {
        int step = Math.max(8, Integer.highestOneBit(maxLength) / 4);
        return Math.ceilDiv(maxLength, step) * step;
    }

    boolean canAdd(Sequence sequence) {
        return sequences.isEmpty() || hasCapacity(1, sequence.length(), sequence.length());
    }

    boolean canAdd(Batch other) {
        return hasCapacity(other.sequences.size(), other.tokenCount, other.maxLength);
    }

    private boolean hasCapacity(int addedSequenceCount, int addedTokenCount, int addedMaxLength) {
        return tokenCount + addedTokenCount <= MAX_TOKEN_COUNT
                && (sequences.size() + addedSequenceCount) * Math.max(maxLength, addedMaxLength)
                        <= MAX_PADDED_TOKEN_COUNT;
    }

    void add(Sequence sequence) {
        sequences.add(sequence);
        tokenCount += sequence.length();
        maxLength = Math.max(maxLength, sequence.length());
    }

    void addAll(Batch other) {
        other.sequences.forEach(this::add);
    }
}
