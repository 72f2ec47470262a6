package dev.tenon.tensorflow;

import dev.tenon.DType;
import dev.tenon.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** The type of an attribute. Its text is what an op definition has, such as {@code list(int)}. */
record AttrType(AttrKind kind, boolean isList) {
    private static final Map<String, AttrType> BY_TEXT = Stream.of(AttrKind.values())
            .flatMap(kind -> Stream.of(new AttrType(kind, false), new AttrType(kind, true)))
            .collect(Collectors.toUnmodifiableMap(AttrType::toString, Function.identity()));

    /** The first that fits a value is its kind. */
    private static final List<Map.Entry<AttrKind, List<Class<?>>>> CLASSES = List.of(
            Map.entry(AttrKind.STRING, List.of(String.class, byte[].class, AttrValue.StringValue.class)),
            Map.entry(AttrKind.FLOAT, List.of(Float.class, Double.class, AttrValue.FloatValue.class)),
            Map.entry(AttrKind.INT, List.of(Number.class, AttrValue.IntValue.class)),
            Map.entry(AttrKind.BOOL, List.of(Boolean.class, AttrValue.BoolValue.class)),
            Map.entry(AttrKind.TYPE, List.of(DType.class, AttrValue.TypeValue.class)),
            Map.entry(AttrKind.SHAPE, List.of(AttrValue.ShapeValue.class)),
            Map.entry(AttrKind.TENSOR, List.of(Tensor.class, AttrValue.TensorValue.class)),
            Map.entry(AttrKind.FUNCTION, List.of(AttrValue.FunctionValue.class)));

    static AttrType parse(String text) {
        return BY_TEXT.getOrDefault(text, new AttrType(AttrKind.UNKNOWN, text.startsWith("list")));
    }

    /** The type that a Java value has by itself. */
    static AttrType ofValue(@Nullable Object value) {
        List<?> items = value instanceof byte[] ? null : AttrWriter.items(value);
        if (items == null) {
            return new AttrType(kindOf(value), false);
        }
        return new AttrType(items.isEmpty() ? AttrKind.UNKNOWN : kindOf(items.get(0)), true);
    }

    private static AttrKind kindOf(@Nullable Object value) {
        return CLASSES.stream()
                .filter(entry -> entry.getValue().stream().anyMatch(type -> type.isInstance(value)))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(AttrKind.UNKNOWN);
    }

    @Override
    public String toString() {
        return isList ? "list(" + kind.typeName() + ")" : kind.typeName();
    }
}
