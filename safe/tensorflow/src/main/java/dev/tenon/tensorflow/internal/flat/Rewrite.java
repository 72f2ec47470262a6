package dev.tenon.tensorflow.internal.flat;

import org.jetbrains.annotations.Nullable;

/** A local change to a graph that leaves its results, and the inputs that it refuses, as they were. */
@FunctionalInterface
public interface Rewrite {
    /**
     * Sees each node's first output, after the node's inputs have been rewritten.
     *
     * @return what to use in its place, or null to keep it
     */
    @Nullable
    Value apply(Value value, Editor editor);
}
