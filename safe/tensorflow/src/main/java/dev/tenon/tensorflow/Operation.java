package dev.tenon.tensorflow;

import dev.tenon.support.Checks;
import dev.tenon.support.Names;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jetbrains.annotations.NotNull;

/**
 * A node of a graph. An immutable value with no native state.
 *
 * @param op the op or function that it runs, such as {@code MatMul}
 * @param device the device that it asks for, or empty
 * @param sources what feeds each of its inputs
 * @param controlInputs the operations that must run first
 * @param outputTypes the type of each of its outputs
 * @param attributes in order of name, with the op's defaults filled in
 */
public record Operation(
        @NotNull String name,
        @NotNull String op,
        @NotNull String device,
        @NotNull List<@NotNull OutputTensor> sources,
        @NotNull List<@NotNull String> controlInputs,
        @NotNull List<AttrValue.@NotNull TypeValue> outputTypes,
        @NotNull Map<@NotNull String, @NotNull Attribute> attributes) {
    /** Copies the lists and the map. */
    public Operation(
            @NotNull String name,
            @NotNull String op,
            @NotNull String device,
            @NotNull List<@NotNull OutputTensor> sources,
            @NotNull List<@NotNull String> controlInputs,
            @NotNull List<AttrValue.@NotNull TypeValue> outputTypes,
            @NotNull Map<@NotNull String, @NotNull Attribute> attributes) {
        this.name = name;
        this.op = op;
        this.device = device;
        this.sources = List.copyOf(Checks.requireNonNull(sources, "sources"));
        this.controlInputs = List.copyOf(Checks.requireNonNull(controlInputs, "controlInputs"));
        this.outputTypes = List.copyOf(Checks.requireNonNull(outputTypes, "outputTypes"));
        this.attributes = Collections.unmodifiableMap(new TreeMap<>(Checks.requireNonNull(attributes, "attributes")));
    }

    /** Its inputs, in order. */
    public @NotNull List<@NotNull InputTensor> inputs() {
        return IntStream.range(0, sources.size()).mapToObj(this::input).toList();
    }

    /** Its outputs, in order. */
    public @NotNull List<@NotNull OutputTensor> outputs() {
        return IntStream.range(0, outputTypes.size()).mapToObj(this::output).toList();
    }

    /** One input. An index that it doesn't have is an {@link IllegalArgumentException}. */
    public @NotNull InputTensor input(int index) {
        return new InputTensor(name, within(index, sources.size(), "input"));
    }

    /** One output. An index that it doesn't have is an {@link IllegalArgumentException}. */
    public @NotNull OutputTensor output(int index) {
        return new OutputTensor(name, within(index, outputTypes.size(), "output"));
    }

    /** One attribute. An unknown name is an {@link IllegalArgumentException} that lists the names. */
    public @NotNull Attribute attribute(@NotNull String attributeName) {
        Attribute attribute = attributes.get(Checks.requireNonNull(attributeName, "attributeName"));
        if (attribute == null) {
            throw new IllegalArgumentException("Operation " + Names.quote(name) + " has "
                    + Names.unknown("attribute", attributeName, attributes.keySet()));
        }
        return attribute;
    }

    private int within(int index, int count, String what) {
        if (index < 0 || index >= count) {
            throw new IllegalArgumentException(
                    "Operation " + Names.quote(name) + " has no " + what + " " + index + "; it has " + count);
        }
        return index;
    }
}
