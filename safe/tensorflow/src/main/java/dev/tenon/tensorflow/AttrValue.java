package dev.tenon.tensorflow;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Checks;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * The value of an op's attribute. Immutable, with no native state. Match on the records, or call an {@code as} method,
 * which throws {@link IllegalStateException} for a value of another kind.
 */
public sealed interface AttrValue {
    /** Reads a serialized {@code AttrValue} protocol buffer. A malformed one is an {@link IllegalArgumentException}. */
    static @NotNull AttrValue parse(byte @NotNull [] serialized) {
        return AttrReader.read(Protos.parse(
                org.tensorflow.proto.AttrValue.parser(), Checks.requireNonNull(serialized, "serialized"), "AttrValue"));
    }

    /** A string as UTF-8 text. */
    default @NotNull String asText() {
        return expect(StringValue.class).value().getString();
    }

    /** A copy of a string's bytes. */
    default byte @NotNull [] asBytes() {
        return expect(StringValue.class).value().getBytes();
    }

    /** An integer. */
    default long asLong() {
        return expect(IntValue.class).value();
    }

    /** A float. */
    default float asFloat() {
        return expect(FloatValue.class).value();
    }

    /** A bool. */
    default boolean asBoolean() {
        return expect(BoolValue.class).value();
    }

    /** A type that a {@link Tensor} can have. */
    default @NotNull DType asDType() {
        TypeValue value = expect(TypeValue.class);
        DType dtype = DataTypes.dtype(DataTypes.code(value.name()));
        if (dtype == null) {
            throw new IllegalStateException("A Tensor can't hold a value of type " + value.name());
        }
        return dtype;
    }

    /** A tensor with all its elements. */
    default @NotNull Tensor asTensor() {
        TensorValue value = expect(TensorValue.class);
        if (value.stored() == null) {
            throw new IllegalStateException(
                    "A Tensor can't hold a value of type " + value.elementType().name());
        }
        return TensorProtos.expand(
                value.stored(), value.shape().stream().mapToLong(dim -> dim).toArray());
    }

    /** The items of a list. */
    default @NotNull List<@NotNull AttrValue> asList() {
        return expect(ListValue.class).items();
    }

    private <T> T expect(Class<T> kind) {
        if (!kind.isInstance(this)) {
            throw new IllegalStateException(
                    "The attribute is a " + getClass().getSimpleName() + ", not a " + kind.getSimpleName());
        }
        return kind.cast(this);
    }

    /** Any bytes, held as a scalar string tensor. */
    record StringValue(@NotNull Tensor value) implements AttrValue {
        /** Refuses any other tensor. */
        public StringValue {
            if (Checks.requireNonNull(value, "value").dtype() != DType.STRING || value.rank() != 0) {
                throw new IllegalArgumentException("Expected a scalar string, but got " + Tensors.typeOf(value));
            }
        }

        /** Text, as UTF-8. */
        public StringValue(@NotNull String text) {
            this(Tensor.scalar(text));
        }

        /** A copy of some bytes. */
        public StringValue(byte @NotNull [] bytes) {
            this(Tensor.ofBytes(new byte[][] {bytes}, new long[0]));
        }
    }

    /** An integer. */
    record IntValue(long value) implements AttrValue {}

    /** A float. */
    record FloatValue(float value) implements AttrValue {}

    /** A bool. */
    record BoolValue(boolean value) implements AttrValue {}

    /** Any of TensorFlow's types, by its name in Python: {@code float32}, {@code qint8}, {@code resource}. */
    record TypeValue(@NotNull String name) implements AttrValue {
        /** Refuses a name that TensorFlow doesn't have. */
        public TypeValue {
            DataTypes.code(Checks.requireNonNull(name, "name"));
        }

        /** The type of a {@link Tensor}. */
        public TypeValue(@NotNull DType dtype) {
            this(Checks.requireNonNull(dtype, "dtype").toString());
        }
    }

    /** A shape, with -1 for an unknown size. The dimensions are null if the rank is unknown. */
    record ShapeValue(@Nullable List<@NotNull Long> dims) implements AttrValue {
        /** Copies the list. */
        public ShapeValue(@Nullable List<@NotNull Long> dims) {
            this.dims = dims == null ? null : List.copyOf(dims);
        }
    }

    /**
     * A tensor as a graph stores it, where a large one may be written as a few elements of which the last repeats.
     * {@link #asTensor} gives the whole.
     *
     * @param stored the first elements, in one dimension; integers for a quantized type, and null for a type such as
     *     {@code variant}
     */
    record TensorValue(
            @NotNull TypeValue elementType,
            @NotNull List<@NotNull Long> shape,
            @Nullable Tensor stored) implements AttrValue {
        /** Copies the list. */
        public TensorValue(
                @NotNull TypeValue elementType, @NotNull List<@NotNull Long> shape, @Nullable Tensor stored) {
            this.elementType = Checks.requireNonNull(elementType, "elementType");
            this.shape = List.copyOf(Checks.requireNonNull(shape, "shape"));
            this.stored = stored;
        }

        /** A whole tensor. */
        public TensorValue(@NotNull Tensor tensor) {
            this(
                    new TypeValue(Checks.requireNonNull(tensor, "tensor").dtype()),
                    Arrays.stream(tensor.shape()).boxed().toList(),
                    tensor.reshape(tensor.size()));
        }
    }

    /** A function by name, with the attributes that it is called with. */
    record FunctionValue(@NotNull String name, @NotNull Map<@NotNull String, @NotNull AttrValue> attributes)
            implements AttrValue {
        /** Copies the map, in order of name. */
        public FunctionValue(@NotNull String name, @NotNull Map<@NotNull String, @NotNull AttrValue> attributes) {
            this.name = Checks.requireNonNull(name, "name");
            this.attributes =
                    Collections.unmodifiableMap(new TreeMap<>(Checks.requireNonNull(attributes, "attributes")));
        }
    }

    /** Inside a function, the value of the function's attribute of this name. */
    record PlaceholderValue(@NotNull String name) implements AttrValue {}

    /** Values of one kind. */
    record ListValue(@NotNull List<@NotNull AttrValue> items) implements AttrValue {
        /** Copies the list. */
        public ListValue(@NotNull List<@NotNull AttrValue> items) {
            this.items = List.copyOf(Checks.requireNonNull(items, "items"));
        }
    }
}
