package dev.tenon;

import java.util.List;
import java.util.stream.Collectors;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * What a function takes or gives under one name. Immutable.
 *
 * @param name the flat name
 * @param dtype the dtype, or null if the model doesn't say
 * @param shape the dimensions, with -1 for one that varies, or null if the model doesn't give the rank
 * @param kind what the model sees under this name
 * @param optional whether the input may be left out, or the output be absent
 */
public record TensorSpec(
        @NotNull String name,
        @Nullable DType dtype,
        @Nullable List<@NotNull Long> shape,
        @NotNull Kind kind,
        boolean optional) {

    /** What stands behind a name. */
    public enum Kind {
        /** One tensor. */
        TENSOR,
        /** A Python {@code int}, {@code float}, {@code bool} or {@code str}, as a tensor of rank 0. */
        SCALAR,
        /** A list or dict whose items are named {@code name.0} or {@code name.key}; the dtype is the items'. */
        NESTED
    }

    /** Copies the shape. */
    public TensorSpec(
            @NotNull String name,
            @Nullable DType dtype,
            @Nullable List<@NotNull Long> shape,
            @NotNull Kind kind,
            boolean optional) {
        this.name = name;
        this.dtype = dtype;
        this.shape = shape == null ? null : List.copyOf(shape);
        this.kind = kind;
        this.optional = optional;
    }

    /** A tensor that must be given. */
    public TensorSpec(@NotNull String name, @Nullable DType dtype, @Nullable List<@NotNull Long> shape) {
        this(name, dtype, shape, Kind.TENSOR, false);
    }

    /** The dtype and shape, such as {@code float32[?, 64]}. */
    public @NotNull String describe() {
        String element = dtype == null ? "tensor" : dtype.toString();
        if (kind == Kind.NESTED) {
            return "list or dict of " + element;
        }
        return shape == null
                ? element + " of any shape"
                : shape.stream()
                        .map(size -> size < 0 ? "?" : size.toString())
                        .collect(Collectors.joining(", ", element + "[", "]"));
    }

    @Override
    public @NotNull String toString() {
        return name + ": " + describe() + (optional ? ", optional" : "");
    }
}
