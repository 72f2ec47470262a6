package dev.tenon.tensorflow;

import java.util.Locale;
import org.jetbrains.annotations.NotNull;

/** What an attribute holds, or what the items of a list attribute are. */
public enum AttrKind {
    STRING,
    INT,
    FLOAT,
    BOOL,
    TYPE,
    SHAPE,
    TENSOR,
    /** Inside a function, a reference to one of the function's own attributes. */
    PLACEHOLDER,
    FUNCTION,
    /** The items of an empty list that its op doesn't declare. */
    UNKNOWN;

    /** The name in an op definition, such as {@code int} or {@code func}. */
    public @NotNull String typeName() {
        return this == FUNCTION ? "func" : name().toLowerCase(Locale.ROOT);
    }

    /**
     * A value of this kind, given as for {@link EagerOp#attribute}, as a serialized {@code AttrValue} protocol buffer.
     * A value of another kind is an {@link IllegalArgumentException}.
     */
    public byte @NotNull [] encode(@NotNull Object value) {
        return AttrWriter.write(new AttrType(this, false), value).toByteArray();
    }

    /** Like {@link #encode}, for a list or an array of values of this kind. */
    public byte @NotNull [] encodeList(@NotNull Object values) {
        return AttrWriter.write(new AttrType(this, true), values).toByteArray();
    }
}
