package dev.tenon.tensorflow;

import org.jetbrains.annotations.NotNull;

/** A tensor's way from one operation to another. An immutable value. */
public record Edge(@NotNull OutputTensor source, @NotNull InputTensor target) {}
