package dev.tenon;

import static dev.tenon.support.Checks.requireNonNull;

import dev.tenon.support.Names;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/** The tensors that one call gave, by name and in a stable order. Immutable; it outlives its model. */
public final class Outputs {
    private final List<String> names;
    private final Tensor[] values;

    Outputs(List<String> names, Tensor[] values) {
        this.names = names;
        this.values = values;
    }

    /** Copies the entries, in the map's order. */
    public static @NotNull Outputs of(@NotNull Map<@NotNull String, @NotNull Tensor> tensors) {
        List<String> names = List.copyOf(requireNonNull(tensors, "tensors").keySet());
        Tensor[] values = new Tensor[names.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = requireNonNull(tensors.get(names.get(i)), "tensor");
        }
        return new Outputs(names, values);
    }

    /**
     * The output of that name.
     *
     * @throws IllegalArgumentException if there is none, listing the names
     */
    public @NotNull Tensor get(@NotNull String name) {
        int index = names.indexOf(requireNonNull(name, "name"));
        if (index < 0) {
            throw new IllegalArgumentException(Names.unknown("output", name, names));
        }
        return values[index];
    }

    /**
     * The only output.
     *
     * @throws IllegalStateException if there are more or none, listing the names
     */
    public @NotNull Tensor single() {
        if (values.length != 1) {
            throw new IllegalStateException(
                    "Expected one output, but there are " + values.length + ": " + Names.list(names));
        }
        return values[0];
    }

    /** The names, in order. */
    public @NotNull List<@NotNull String> names() {
        return names;
    }

    /** The tensors, in the order of {@link #names}. */
    public @NotNull List<@NotNull Tensor> values() {
        return List.of(values);
    }

    /** An unmodifiable map, in the order of {@link #names}. */
    public @NotNull Map<@NotNull String, @NotNull Tensor> asMap() {
        Map<String, Tensor> map = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            map.put(names.get(i), values[i]);
        }
        return Collections.unmodifiableMap(map);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Outputs that && asMap().equals(that.asMap());
    }

    @Override
    public int hashCode() {
        return asMap().hashCode();
    }

    @Override
    public @NotNull String toString() {
        return asMap().toString();
    }
}
