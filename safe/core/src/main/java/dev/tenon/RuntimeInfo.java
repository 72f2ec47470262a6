package dev.tenon;

import java.nio.file.Path;
import org.jetbrains.annotations.NotNull;

/**
 * A native runtime that has started. Immutable.
 *
 * @param name {@code TensorFlow} or {@code PyTorch}
 * @param version the runtime's version
 * @param folder where its libraries were loaded from
 */
public record RuntimeInfo(
        @NotNull String name,
        @NotNull String version,
        @NotNull Path folder) {}
