package dev.tenon.tensorflow;

import org.jetbrains.annotations.NotNull;

/** An attribute of an {@link Operation}: its value, and its kind and size. An immutable value. */
public record Attribute(@NotNull AttrValue value, @NotNull AttrMetadata metadata) {}
