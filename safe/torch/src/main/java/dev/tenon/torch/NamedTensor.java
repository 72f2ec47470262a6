package dev.tenon.torch;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.aten.Dimnames;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * A tensor whose dimensions have names. It is an immutable value, with nothing to close, and safe to share.
 *
 * <p>The methods that compute run libtorch's operator of the same name under this thread's {@link NamesMode};
 * {@link Aten} has all the others.
 *
 * @param tensor the values
 * @param names for each dimension a distinct ASCII identifier, or null to match any name
 */
@SuppressWarnings("MultipleNullnessAnnotations") // one is for the array, and one for its items
public record NamedTensor(@NotNull Tensor tensor, @NotNull List<@Nullable String> names) implements Serializable {
    private static final String ELLIPSIS = "...";

    /** Checks the names, and copies their list. */
    public NamedTensor(@NotNull Tensor tensor, @NotNull List<@Nullable String> names) {
        if (requireNonNull(tensor, "tensor").dtype() == DType.STRING) {
            throw new IllegalArgumentException("PyTorch has no tensors of strings");
        }
        this.tensor = tensor;
        this.names = Collections.unmodifiableList(new ArrayList<>(requireNonNull(names, "names")));
        if (names.size() != tensor.rank()) {
            throw new IllegalArgumentException(
                    Tensors.typeOf(tensor) + " needs " + tensor.rank() + " names, but got " + names.size());
        }
        for (int axis = 0; axis < names.size(); axis++) {
            String name = names.get(axis);
            if (name != null && names.indexOf(Dimnames.check(name)) != axis) {
                throw new IllegalArgumentException("two dimensions are named " + Names.quote(name));
            }
        }
    }

    /** With one name for each dimension, or with no names for a tensor whose dimensions are all unnamed. */
    public static @NotNull NamedTensor of(@NotNull Tensor tensor, @Nullable String @NotNull ... names) {
        boolean unnamed = requireNonNull(names, "names").length == 0;
        return new NamedTensor(
                tensor,
                Arrays.asList(
                        unnamed ? new String[requireNonNull(tensor, "tensor").rank()] : names));
    }

    /** The position of a dimension. */
    public int axis(@NotNull String name) {
        int axis = names.indexOf(requireNonNull(name, "name"));
        if (axis < 0) {
            throw new IllegalArgumentException(Names.unknown(
                    "dimension", name, names.stream().filter(Objects::nonNull).toList()));
        }
        return axis;
    }

    /** The size of a dimension. */
    public long dim(@NotNull String name) {
        return tensor.dim(axis(name));
    }

    /** The same values with some names replaced. Null as a new name removes it. */
    public @NotNull NamedTensor rename(@NotNull Map<@NotNull String, ? extends @Nullable String> replacements) {
        List<@Nullable String> renamed = new ArrayList<>(names);
        requireNonNull(replacements, "replacements").forEach((from, to) -> renamed.set(axis(from), to));
        return new NamedTensor(tensor, renamed);
    }

    /** Names the unnamed dimensions; the others must keep their names. {@code "..."} stands for all that are left. */
    public @NotNull NamedTensor refineNames(@Nullable String @NotNull ... refined) {
        List<@Nullable String> all = new ArrayList<>(Arrays.asList(requireNonNull(refined, "names")));
        int ellipsis = all.indexOf(ELLIPSIS);
        if (ellipsis >= 0 && refined.length - 1 <= names.size()) {
            all.remove(ellipsis);
            all.addAll(ellipsis, names.subList(ellipsis, ellipsis + names.size() - all.size()));
        }
        return Aten.call("refine_names", this, all);
    }

    /** Reorders the dimensions, adding one of size 1 for each new name. {@code "..."} stands for all that are left. */
    public @NotNull NamedTensor alignTo(@NotNull String @NotNull ... order) {
        List<String> all = new ArrayList<>(Arrays.asList(requireNonNull(order, "order")));
        int ellipsis = all.indexOf(ELLIPSIS);
        return all.remove(ELLIPSIS)
                ? Aten.call("align_to.ellipsis_idx", this, all, ellipsis)
                : Aten.call("align_to", this, all);
    }

    /** Aligns to the other's names, so that the two broadcast. */
    public @NotNull NamedTensor alignAs(@NotNull NamedTensor other) {
        return Aten.call("align_as", this, other);
    }

    /** The sum of each pair of elements. */
    public @NotNull NamedTensor add(@NotNull NamedTensor other) {
        return Aten.call("add", this, other);
    }

    /** The difference of each pair of elements. */
    public @NotNull NamedTensor sub(@NotNull NamedTensor other) {
        return Aten.call("sub", this, other);
    }

    /** The product of each pair of elements. */
    public @NotNull NamedTensor mul(@NotNull NamedTensor other) {
        return Aten.call("mul", this, other);
    }

    /** The quotient of each pair of elements. */
    public @NotNull NamedTensor div(@NotNull NamedTensor other) {
        return Aten.call("div", this, other);
    }

    /** The matrix product. The contracted dimensions' names vanish, and need not match. */
    public @NotNull NamedTensor matmul(@NotNull NamedTensor other) {
        return Aten.call("matmul", this, other);
    }

    /** The sum over these dimensions, or over all if none is given. */
    public @NotNull NamedTensor sum(@NotNull String @NotNull ... dimensions) {
        return reduce("sum", dimensions);
    }

    /** The mean over these dimensions, or over all if none is given. */
    public @NotNull NamedTensor mean(@NotNull String @NotNull ... dimensions) {
        return reduce("mean", dimensions);
    }

    /** The softmax along a dimension. */
    public @NotNull NamedTensor softmax(@NotNull String dimension) {
        return Aten.call("softmax", this, dimension);
    }

    /** One position along a dimension, which the result lacks. */
    public @NotNull NamedTensor select(@NotNull String dimension, long index) {
        return Aten.call("select", this, dimension, index);
    }

    private NamedTensor reduce(String operator, String[] dimensions) {
        return requireNonNull(dimensions, "dimensions").length == 0
                ? Aten.call(operator, this)
                : Aten.call(operator, this, dimensions);
    }

    /** The names, and then the tensor: {@code (N, *) float32[2, 3] ...}. */
    @Override
    public @NotNull String toString() {
        return Dimnames.describe(names) + " " + tensor;
    }
}
