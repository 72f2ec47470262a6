package dev.tenon.executor.graph;

import dev.tenon.executor.memory.Mapping;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Frees the physical pages of the runtime's weights for which an exact packed copy exists, and rewrites them from that
 * copy before anything reads them. Their addresses never change. Guarded by its {@link WeightStore}.
 */
final class OriginalWeights {
    /** A smaller weight has too few whole pages to be worth a system call. */
    private static final long MIN_RELEASED_BYTES = 32 << 10;

    /** The ranges that can be rewritten, by their start. They overlap neither each other nor a retained range. */
    private final NavigableMap<Long, PackedRange> packedRanges = new TreeMap<>();

    /** The end of each range that must stay resident, by its start. They do not overlap. */
    private final NavigableMap<Long, Long> retainedRanges = new TreeMap<>();

    /** The number of users that may read any weight. */
    private int retainCount;

    private static final class PackedRange {
        final long start;
        final long end;
        final Runnable unpack;
        boolean isResident = true;

        PackedRange(long start, long end, Runnable unpack) {
            this.start = start;
            this.end = end;
            this.unpack = unpack;
        }

        void restore() {
            if (!isResident) {
                unpack.run();
                isResident = true;
            }
        }

        void release() {
            isResident = isResident && !Mapping.discardPages(start, end - start);
        }
    }

    /** Releases a range that {@code unpack} can rewrite completely, unless it is retained. */
    void release(long start, long end, Runnable unpack) {
        Map.Entry<Long, Long> retained = retainedRanges.lowerEntry(end);
        if (end - start < MIN_RELEASED_BYTES || (retained != null && retained.getValue() > start)) {
            return;
        }
        if (findOverlapping(start, end).isEmpty()) {
            packedRanges.put(start, new PackedRange(start, end, unpack));
        }
        if (retainCount == 0) {
            findOverlapping(start, end).values().forEach(PackedRange::release);
        }
    }

    /** Makes a range readable until the next release. */
    void restore(long start, long end) {
        findOverlapping(start, end).values().forEach(PackedRange::restore);
    }

    /** Makes a range readable permanently. */
    void retain(long start, long end) {
        restore(start, end);
        findOverlapping(start, end).clear();
        long mergedStart = start;
        long mergedEnd = end;
        while (retainedRanges.floorEntry(mergedEnd) instanceof Map.Entry<Long, Long> other
                && other.getValue() >= mergedStart) {
            mergedStart = Math.min(mergedStart, other.getKey());
            mergedEnd = Math.max(mergedEnd, other.getValue());
            retainedRanges.remove(other.getKey());
        }
        retainedRanges.put(mergedStart, mergedEnd);
    }

    void retainAll() {
        packedRanges.values().forEach(PackedRange::restore);
        retainCount++;
    }

    void releaseAll() {
        if (--retainCount == 0) {
            packedRanges.values().forEach(PackedRange::release);
        }
    }

    /** Forgets every range, whose memory may be freed afterwards. */
    void clear() {
        packedRanges.clear();
        retainedRanges.clear();
    }

    private NavigableMap<Long, PackedRange> findOverlapping(long start, long end) {
        Map.Entry<Long, PackedRange> previous = packedRanges.floorEntry(start);
        long first = previous != null && previous.getValue().end > start ? previous.getKey() : start;
        return packedRanges.subMap(first, true, end, false);
    }
}
