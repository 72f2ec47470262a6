package dev.tenon.torch;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import java.util.List;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Calls libtorch's operators by name, on the CPU and without autograd. Thread-safe.
 *
 * <p>An operator is named as {@code add}, {@code aten::add} or, to choose one overload, {@code add.Tensor}. Its
 * arguments are those of its {@linkplain #schemas schema}: a {@link NamedTensor} or {@link Tensor}, a number, a
 * boolean, a string (also for a dimension's name, a memory format or a layout), a {@link DType}, null for None, or a
 * list or array of these, and then any {@link Keyword}s. Arguments are copied, so an operator that works in place
 * returns its result and changes nothing.
 *
 * <p>Arguments that fit no overload give an {@link IllegalArgumentException}. What libtorch refuses, such as names that
 * clash, gives a {@link TenonException}.
 */
@SuppressWarnings("MultipleNullnessAnnotations") // one is for the array, and one for its items
public final class Aten {
    /**
     * An argument passed by its name. Immutable if its value is.
     *
     * @param name the name in the operator's schema
     * @param value any argument
     */
    public record Keyword(@NotNull String name, @Nullable Object value) {
        /** Checks that there is a name. */
        public Keyword {
            requireNonNull(name, "name");
        }
    }

    private Aten() {}

    /** An argument passed by its name, as {@code keepdim=True} is in Python. */
    public static @NotNull Keyword keyword(@NotNull String name, @Nullable Object value) {
        return new Keyword(name, value);
    }

    /** Runs an operator that returns one tensor. */
    public static @NotNull NamedTensor call(@NotNull String operator, @Nullable Object @NotNull ... arguments) {
        return AtenOperator.named(requireNonNull(operator, "operator"))
                .callForTensor(requireNonNull(arguments, "arguments"));
    }

    /** Runs an operator that returns any number of tensors, as a tuple or as a list. */
    public static @NotNull List<@NotNull NamedTensor> tensors(
            @NotNull String operator, @Nullable Object @NotNull ... arguments) {
        return AtenOperator.named(requireNonNull(operator, "operator"))
                .callForTensors(requireNonNull(arguments, "arguments"));
    }

    /**
     * Runs any operator. Each result is a {@link NamedTensor}, {@code Long}, {@code Double}, {@code Boolean},
     * {@link DType}, null or an unmodifiable list of these. A complex number is a tensor of rank 0.
     */
    public static @NotNull List<@Nullable Object> results(
            @NotNull String operator, @Nullable Object @NotNull ... arguments) {
        return AtenOperator.named(requireNonNull(operator, "operator")).call(requireNonNull(arguments, "arguments"));
    }

    /** The schemas of an operator's overloads, in the order in which they are tried. */
    public static @NotNull List<@NotNull String> schemas(@NotNull String operator) {
        return AtenOperator.named(requireNonNull(operator, "operator")).schemas();
    }

    /** The names of all operators, sorted. */
    public static @NotNull List<@NotNull String> operators() {
        return AtenOperator.allNames();
    }
}
