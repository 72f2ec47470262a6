package dev.tenon.spi;

import dev.tenon.ModelSummary;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Counts a model's operations and weights while a back end walks its graphs. Not thread-safe. */
public final class ModelStatistics {
    private final Map<String, Integer> operationCounts = new HashMap<>();
    private final Set<Object> weightKeys = new HashSet<>();
    private long parameterCount;
    private long byteCount;

    public void addOperation(String name) {
        operationCounts.merge(name, 1, Integer::sum);
    }

    /** Adds a weight, unless one with an equal {@code key} has been added. */
    public void addWeight(Object key, long elementCount, long weightByteCount) {
        if (weightKeys.add(key)) {
            addWeight(elementCount, weightByteCount);
        }
    }

    public void addWeight(long elementCount, long weightByteCount) {
        parameterCount += elementCount;
        byteCount += weightByteCount;
    }

    public ModelSummary summary() {
        return new ModelSummary(parameterCount, operationCounts);
    }

    /** The size of the weights. */
    public long byteCount() {
        return byteCount;
    }
}
