package dev.tenon.tensorflow;

import dev.tenon.support.Checks;
import java.util.OptionalLong;
import org.jetbrains.annotations.NotNull;

/**
 * The kind and size of an attribute. An immutable value.
 *
 * @param listSize the number of items; absent unless the attribute is a list
 * @param totalSize the bytes of a string or the dimensions of a shape, added up for a list; absent for other kinds,
 *     and for a single shape of unknown rank
 */
public record AttrMetadata(
        @NotNull AttrKind kind,
        @NotNull OptionalLong listSize,
        @NotNull OptionalLong totalSize) {
    /** Refuses a negative size, and a total size that the kind doesn't have. */
    public AttrMetadata {
        Checks.requireNonNull(kind, "kind");
        if (Checks.requireNonNull(listSize, "listSize").orElse(0) < 0
                || Checks.requireNonNull(totalSize, "totalSize").orElse(0) < 0) {
            throw new IllegalArgumentException("A size is negative: " + listSize + ", " + totalSize);
        }
        if (totalSize.isPresent() && kind != AttrKind.STRING && kind != AttrKind.SHAPE) {
            throw new IllegalArgumentException("Only strings and shapes have a total size, but the kind is " + kind);
        }
    }

    /** Whether the attribute is a list, even an empty one. */
    public boolean isList() {
        return listSize.isPresent();
    }
}
