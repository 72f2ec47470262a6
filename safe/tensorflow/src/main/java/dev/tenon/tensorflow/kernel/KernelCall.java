package dev.tenon.tensorflow.kernel;

import dev.tenon.Tensor;
import dev.tenon.support.Checks;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.AttrValue;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.NotNull;

/**
 * What a kernel is given. An immutable value that may outlive the call.
 *
 * @param nodeName the node's name in its graph, or the op's name when it runs eagerly
 * @param deviceName such as {@code /job:localhost/replica:0/task:0/device:CPU:0}
 * @param inputs in order, with each list input spread out
 * @param attributes those that the op declares, with defaults filled in
 */
public record KernelCall(
        @NotNull String nodeName,
        @NotNull String deviceName,
        @NotNull List<@NotNull Tensor> inputs,
        @NotNull Map<@NotNull String, @NotNull AttrValue> attributes) {
    /** Copies the list and the map. */
    public KernelCall(
            @NotNull String nodeName,
            @NotNull String deviceName,
            @NotNull List<@NotNull Tensor> inputs,
            @NotNull Map<@NotNull String, @NotNull AttrValue> attributes) {
        this.nodeName = nodeName;
        this.deviceName = deviceName;
        this.inputs = List.copyOf(Checks.requireNonNull(inputs, "inputs"));
        this.attributes = Map.copyOf(Checks.requireNonNull(attributes, "attributes"));
    }

    /** One input, by position. */
    public @NotNull Tensor input(int index) {
        return inputs.get(index);
    }

    /** One attribute. An unknown name is an {@link IllegalArgumentException} that lists the names. */
    public @NotNull AttrValue attribute(@NotNull String name) {
        AttrValue value = attributes.get(Checks.requireNonNull(name, "name"));
        if (value == null) {
            List<String> names = attributes.keySet().stream().sorted().toList();
            throw new IllegalArgumentException("The op has " + Names.unknown("attribute", name, names));
        }
        return value;
    }
}
