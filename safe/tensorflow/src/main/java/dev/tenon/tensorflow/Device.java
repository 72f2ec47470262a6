package dev.tenon.tensorflow;

import org.jetbrains.annotations.NotNull;

/**
 * A device of an eager context. An immutable value.
 *
 * @param name such as {@code /job:localhost/replica:0/task:0/device:CPU:0}
 * @param kind such as {@code CPU}
 * @param memoryBytes the memory that TensorFlow says it has, which for a CPU is no limit
 */
public record Device(@NotNull String name, @NotNull String kind, long memoryBytes) {}
