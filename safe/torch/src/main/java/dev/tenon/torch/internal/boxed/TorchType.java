package dev.tenon.torch.internal.boxed;

import dev.tenon.raw.torch.Jit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;

/**
 * A TorchScript type.
 *
 * @param elements a list's or optional's item, a dict's key and value, a tuple's items or a union's choices
 */
public record TorchType(Kind kind, List<TorchType> elements) {
    public static final TorchType TENSOR = new TorchType(Kind.TENSOR);
    public static final TorchType INT = new TorchType(Kind.INT);
    public static final TorchType FLOAT = new TorchType(Kind.FLOAT);
    public static final TorchType BOOL = new TorchType(Kind.BOOL);
    public static final TorchType COMPLEX = new TorchType(Kind.COMPLEX);
    public static final TorchType STRING = new TorchType(Kind.STRING);
    public static final TorchType NUMBER = new TorchType(Kind.NUMBER);
    public static final TorchType NONE = new TorchType(Kind.NONE);
    public static final TorchType DEVICE = new TorchType(Kind.DEVICE);
    public static final TorchType ANY = new TorchType(Kind.ANY);

    /** One value of each type that has been needed, in graphs that last as long as the process. */
    private static final Map<TorchType, Jit.Value> PROTOTYPES = new ConcurrentHashMap<>();

    /** The kinds that Tenon tells apart, with their spelling in schemas and their {@code TypeKind}s. */
    public enum Kind {
        ANY("Any", 0),
        TENSOR("Tensor", 3),
        TUPLE("", 5),
        LIST("", 6),
        DICT("Dict", 7),
        NUMBER("Scalar", 8),
        FLOAT("float", 9, 37),
        COMPLEX("complex", 10),
        INT("int", 14, 29, 30, 31, 32, 36),
        NONE("NoneType", 15),
        STRING("str", 16),
        GENERATOR("Generator", 17),
        BOOL("bool", 19, 38),
        OPTIONAL("", 20),
        /** The {@code t} of a generic schema. */
        VARIABLE("Any", 21),
        DEVICE("Device", 22),
        /** A module, or an instance of another class or of an interface. */
        OBJECT("Any", 25, 28),
        UNION("Union", 39),
        OTHER("Any");

        private static final Kind[] BY_CODE = new Kind[64];

        static {
            for (Kind kind : values()) {
                kind.codes.forEach(code -> BY_CODE[code] = kind);
            }
        }

        private final String spelling;

        @SuppressWarnings("ImmutableEnumChecker") // List.of
        private final List<Integer> codes;

        Kind(String spelling, Integer... codes) {
            this.spelling = spelling;
            this.codes = List.of(codes);
        }

        public static Kind of(Jit.Type type) {
            Kind kind = BY_CODE[type.kind()];
            return kind == null ? OTHER : kind;
        }
    }

    public TorchType {
        elements = List.copyOf(elements);
    }

    public TorchType(Kind kind, TorchType... elements) {
        this(kind, List.of(elements));
    }

    public static TorchType listOf(TorchType element) {
        return new TorchType(Kind.LIST, element);
    }

    public static TorchType optionalOf(TorchType element) {
        return new TorchType(Kind.OPTIONAL, element);
    }

    public static TorchType of(Jit.Type type) {
        Kind kind = Kind.of(type);
        List<TorchType> elements = new ArrayList<>();
        if (kind != Kind.OBJECT && kind != Kind.OTHER) {
            for (Jit.Type item; (item = Jit.containedType(type, elements.size())) != null; ) {
                elements.add(of(item));
            }
        }
        return new TorchType(kind, elements);
    }

    /** A list's or optional's item, or a dict's value. */
    public TorchType element() {
        return elements.get(elements.size() - 1);
    }

    /** This type, or what it holds if it is optional. */
    public TorchType required() {
        return kind == Kind.OPTIONAL ? element() : this;
    }

    /** Whether a value of this type may be, or hold, a tensor or an object. */
    public boolean mayHoldTensors() {
        return switch (kind) {
            case TENSOR, OBJECT, ANY, VARIABLE, OTHER -> true;
            default -> elements.stream().anyMatch(TorchType::mayHoldTensors);
        };
    }

    /** A native value of this type, to copy the type from. */
    public Jit.Value prototype() {
        Jit.Value known = PROTOTYPES.get(this);
        return known != null ? known : PROTOTYPES.computeIfAbsent(this, TorchType::parse);
    }

    /** The value as this type takes it: containers get their types, and an integer for a float is widened. */
    public @Nullable Object conform(@Nullable Object value) {
        TorchType type = required();
        Object items = value instanceof Boxed.ListOf list && list.element().equals(ANY) ? list.items() : value;
        if (type.kind == Kind.LIST && items instanceof List<?> list) {
            TorchType element = type.element();
            return new Boxed.ListOf(element, list.stream().map(element::conform).toList());
        }
        if (type.kind == Kind.TUPLE && value instanceof Boxed.Tuple tuple) {
            return type.conformEach(tuple);
        }
        if (type.kind == Kind.DICT && value instanceof Boxed.Dict dict) {
            List<Boxed.Tuple> entries =
                    dict.entries().stream().map(type::conformEach).toList();
            return new Boxed.Dict(type.elements.get(0), type.element(), entries);
        }
        return type.kind == Kind.FLOAT && value instanceof Number number ? (Object) number.doubleValue() : value;
    }

    private Boxed.Tuple conformEach(Boxed.Tuple tuple) {
        List<@Nullable Object> items = new ArrayList<>();
        for (Object item : tuple.items()) {
            items.add(elements.get(items.size()).conform(item));
        }
        return new Boxed.Tuple(items);
    }

    private static Jit.Value parse(TorchType type) {
        TorchRuntime.start();
        Jit.Graph graph = Jit.newGraph();
        Jit.parseGraph(graph, "graph(%x : " + type + "):\n  return (%x)");
        return graph.block().inputNode().output(0);
    }

    /** Spelt out, since a record's own takes ten milliseconds to link. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TorchType that && kind == that.kind && elements.equals(that.elements);
    }

    @Override
    public int hashCode() {
        return 31 * kind.ordinal() + elements.hashCode();
    }

    /** As a schema spells it, such as {@code int[]?}. */
    @Override
    public String toString() {
        return switch (kind) {
            case LIST -> element() + "[]";
            case OPTIONAL -> element() + "?";
            case TUPLE, DICT, UNION ->
                elements.stream().map(TorchType::toString).collect(Collectors.joining(", ", kind.spelling + "(", ")"));
            default -> kind.spelling;
        };
    }
}
