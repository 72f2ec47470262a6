package dev.tenon.executor;

import dev.tenon.Tensor;
import dev.tenon.executor.plan.ExecutionPlan;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The plans for the most recently used shapes, within a bound on their heap. Thread-safe. */
final class PlanCache {
    private static final long MAX_BYTES = 32L << 20;
    private static final long ENTRY_BYTES = 4096;

    private final LinkedHashMap<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long byteCount;

    /** What planning gave for one set of shapes. */
    sealed interface Entry {}

    record Planned(ExecutionPlan plan, List<String> outputNames) implements Entry {}

    record Refused(Outcome.Unsupported outcome) implements Entry {}

    /** The dtypes and shapes of a call's inputs. */
    static final class Key {
        private final long[] words;

        Key(List<Tensor> inputs) {
            int length = 0;
            for (Tensor input : inputs) {
                length += 1 + input.rank();
            }
            words = new long[length];
            int next = 0;
            for (Tensor input : inputs) {
                words[next++] = getCode(input);
                for (long size : input.shape()) {
                    words[next++] = size;
                }
            }
        }

        /** Negative, unlike a size. */
        private static long getCode(Tensor input) {
            return -1L - input.dtype().ordinal();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key that && Arrays.equals(words, that.words);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(words);
        }
    }

    synchronized @Nullable Entry get(Key key) {
        return entries.get(key);
    }

    synchronized void put(Key key, Entry entry) {
        Entry replaced = entries.put(key, entry);
        byteCount += estimateBytes(entry) - (replaced == null ? 0 : estimateBytes(replaced));
        while (byteCount > MAX_BYTES && entries.size() > 1) {
            byteCount -= estimateBytes(entries.pollFirstEntry().getValue());
        }
    }

    private static long estimateBytes(Entry entry) {
        return ENTRY_BYTES
                + (entry instanceof Planned(ExecutionPlan plan, List<String> _) ? plan.estimateHeapBytes() : 0);
    }
}
