package dev.tenon.tensorflow;

import com.google.protobuf.ByteString;
import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.support.Names;
import dev.tenon.support.Shapes;
import dev.tenon.tensorflow.AttrValue.BoolValue;
import dev.tenon.tensorflow.AttrValue.FloatValue;
import dev.tenon.tensorflow.AttrValue.FunctionValue;
import dev.tenon.tensorflow.AttrValue.IntValue;
import dev.tenon.tensorflow.AttrValue.ListValue;
import dev.tenon.tensorflow.AttrValue.ShapeValue;
import dev.tenon.tensorflow.AttrValue.StringValue;
import dev.tenon.tensorflow.AttrValue.TensorValue;
import dev.tenon.tensorflow.AttrValue.TypeValue;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.NameAttrList;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;

/**
 * Turns the Java value that a user gives for an attribute into its protocol buffer. What doesn't fit the attribute's
 * type, or would abort TensorFlow, is an {@link IllegalArgumentException}.
 */
final class AttrWriter {
    /** So that a shape's size in bytes fits in a long. */
    private static final double MAX_ELEMENTS = 0x1p58;

    private AttrWriter() {}

    static AttrValue write(AttrType type, @Nullable Object value) {
        AttrValue.Builder proto = AttrValue.newBuilder();
        if (type.isList()) {
            return proto.setList(list(type.kind(), items(value, "a list or an array")))
                    .build();
        }
        AttrValue.Builder filled = switch (type.kind()) {
            case STRING -> proto.setS(string(value));
            case INT -> proto.setI(integer(value));
            case FLOAT -> proto.setF(real(value));
            case BOOL -> proto.setB(bool(value));
            case TYPE -> proto.setTypeValue(dataType(value));
            case SHAPE -> proto.setShape(shape(value));
            case TENSOR -> proto.setTensor(tensor(value));
            case FUNCTION -> proto.setFunc(function(value));
            case PLACEHOLDER, UNKNOWN -> throw mismatch("a value", value);
        };
        return filled.build();
    }

    /** For an attribute that nothing declares: the value's own class says what it is. */
    static AttrValue write(@Nullable Object value) {
        return write(AttrType.ofValue(value), value);
    }

    /** The items of a list or array, or null if it is neither. */
    static @Nullable List<?> items(@Nullable Object value) {
        if (value instanceof ListValue list) {
            return list.items();
        }
        if (value != null && value.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(value))
                    .mapToObj(i -> Array.get(value, i))
                    .toList();
        }
        return value instanceof List<?> list ? list : null;
    }

    static IllegalArgumentException mismatch(String expected, @Nullable Object value) {
        String given = value == null ? "null" : value.getClass().getSimpleName();
        boolean brief = value instanceof Number || value instanceof Boolean || value instanceof String;
        return new IllegalArgumentException("expected " + expected + ", but got " + given
                + (brief ? " " + Names.quote(String.valueOf(value)) : ""));
    }

    private static List<?> items(@Nullable Object value, String expected) {
        List<?> items = items(value);
        if (items == null) {
            throw mismatch(expected, value);
        }
        return items;
    }

    private static AttrValue.ListValue.Builder list(AttrKind kind, List<?> items) {
        AttrValue.ListValue.Builder list = AttrValue.ListValue.newBuilder();
        for (Object item : items) {
            switch (kind) {
                case STRING -> list.addS(string(item));
                case INT -> list.addI(integer(item));
                case FLOAT -> list.addF(real(item));
                case BOOL -> list.addB(bool(item));
                case TYPE -> list.addTypeValue(dataType(item));
                case SHAPE -> list.addShape(shape(item));
                case TENSOR -> list.addTensor(tensor(item));
                case FUNCTION -> list.addFunc(function(item));
                case PLACEHOLDER, UNKNOWN -> throw mismatch("a value", item);
            }
        }
        return list;
    }

    private static ByteString string(@Nullable Object value) {
        if (value instanceof String text) {
            return ByteString.copyFrom(new StringValue(text).asBytes());
        }
        if (value instanceof byte[] bytes) {
            return ByteString.copyFrom(bytes);
        }
        return ByteString.copyFrom(
                cast(StringValue.class, value, "a String or a byte[]").asBytes());
    }

    private static long integer(@Nullable Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        return cast(IntValue.class, value, "an integer").value();
    }

    private static float real(@Nullable Object value) {
        return value instanceof Number number
                ? number.floatValue()
                : cast(FloatValue.class, value, "a number").value();
    }

    private static boolean bool(@Nullable Object value) {
        return value instanceof Boolean flag
                ? flag
                : cast(BoolValue.class, value, "a boolean").value();
    }

    private static int dataType(@Nullable Object value) {
        if (value instanceof DType dtype) {
            return DataTypes.code(dtype);
        }
        String name = value instanceof String text
                ? text
                : cast(TypeValue.class, value, "a DType or a type's name").name();
        if (!DataTypes.isValue(DataTypes.code(name))) {
            throw mismatch("the type of a value", name);
        }
        return DataTypes.code(name);
    }

    private static TensorShapeProto shape(@Nullable Object value) {
        if (value instanceof ShapeValue shape && shape.dims() == null) {
            return TensorShapeProto.newBuilder().setUnknownRank(true).build();
        }
        long[] dims =
                items(value instanceof ShapeValue shape ? shape.dims() : value, "a shape, such as a long[]").stream()
                        .mapToLong(AttrWriter::integer)
                        .toArray();
        double size = Arrays.stream(dims).asDoubleStream().reduce(1, (product, dim) -> product * Math.max(1, dim));
        if (dims.length > Shapes.MAX_RANK
                || size > MAX_ELEMENTS
                || Arrays.stream(dims).anyMatch(dim -> dim < -1)) {
            throw new IllegalArgumentException("expected a shape of at most " + Shapes.MAX_RANK
                    + " sizes, each -1 or more, whose product doesn't overflow, but got " + Arrays.toString(dims));
        }
        return TensorProtos.shape(dims);
    }

    private static TensorProto tensor(@Nullable Object value) {
        if (value instanceof Tensor tensor) {
            return TensorProtos.toProto(tensor);
        }
        TensorValue tensor = cast(TensorValue.class, value, "a Tensor");
        int code = dataType(tensor.elementType());
        if (tensor.stored() == null || tensor.stored().dtype() != TensorProtos.storage(code)) {
            throw new IllegalArgumentException("the tensor has no elements of type " + DataTypes.name(code));
        }
        return TensorProtos.toProto(tensor.asTensor()).toBuilder()
                .setDtypeValue(code)
                .build();
    }

    private static NameAttrList function(@Nullable Object value) {
        if (value instanceof String name) {
            return NameAttrList.newBuilder().setName(name).build();
        }
        FunctionValue function = cast(FunctionValue.class, value, "a function's name");
        NameAttrList.Builder proto = NameAttrList.newBuilder().setName(function.name());
        function.attributes().forEach((name, attribute) -> proto.putAttr(name, write(attribute)));
        return proto.build();
    }

    private static <T> T cast(Class<T> kind, @Nullable Object value, String expected) {
        if (value == null || !kind.isInstance(value)) {
            throw mismatch(expected, value);
        }
        return kind.cast(value);
    }
}
