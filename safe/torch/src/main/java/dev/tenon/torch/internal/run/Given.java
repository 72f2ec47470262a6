package dev.tenon.torch.internal.run;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/**
 * What a caller gave under one name and below it, to be put together as a Python value.
 *
 * @param entries by full flat name, each a {@link Tensor}, the {@link Handle} of a tensor that stays native, or null for None
 */
record Given(String name, Map<String, @Nullable Object> entries) {
    static Given under(String name, Map<String, @Nullable Object> all) {
        Given part = new Given(name, new LinkedHashMap<>());
        all.forEach((key, tensor) -> {
            if (key.startsWith(name) && (key.length() == name.length() || key.charAt(name.length()) == '.')) {
                part.entries.put(key, tensor);
            }
        });
        return part;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    @Nullable
    Object as(TorchType declared) {
        boolean whole = entries.containsKey(name);
        if (whole && entries.size() > 1) {
            throw refused("is given both whole and item by item");
        }
        Object value = entries.get(name);
        if (value == null && (whole || isEmpty()) && Specs.admitsNone(declared)) {
            return null;
        }
        TorchType type = declared.required();
        if (type.kind() == TorchType.Kind.UNION) {
            return asAnyOf(type);
        }
        if (whole) {
            return switch (value) {
                case null -> fail(type, "None");
                case Tensor tensor -> leaf(type, tensor);
                default ->
                    type.kind() == TorchType.Kind.TENSOR || type.kind() == TorchType.Kind.ANY
                            ? value
                            : fail(type, "a tensor from the previous call");
            };
        }
        return switch (type.kind()) {
            case LIST -> list(type);
            case TUPLE -> tuple(type);
            case DICT -> dict(type);
            default -> fail(type, isEmpty() ? "nothing" : "the items " + Names.list(entries.keySet()));
        };
    }

    private @Nullable Object asAnyOf(TorchType union) {
        // A Python scalar and a tensor of rank 0 look alike here. The scalar wins if it has Python's own width.
        for (TorchType choice : union.elements()) {
            boolean exact = entries.get(name) instanceof Tensor tensor
                    && tensor.rank() == 0
                    && Specs.of(name, choice, false).stream()
                            .anyMatch(spec -> spec.dtype() == tensor.dtype() && spec.shape() != null);
            if (exact) {
                return as(choice);
            }
        }
        IllegalArgumentException refusal = refused("fits no choice of " + union);
        for (TorchType choice : union.elements()) {
            try {
                return as(choice);
            } catch (IllegalArgumentException e) {
                refusal.addSuppressed(e);
            }
        }
        throw refusal;
    }

    private Object leaf(TorchType type, Tensor tensor) {
        DType dtype = tensor.dtype();
        boolean scalar = tensor.rank() == 0;
        Object value = switch (type.kind()) {
            case TENSOR -> dtype == DType.STRING ? null : tensor;
            case ANY -> dtype == DType.STRING && !scalar ? null : tensor;
            case STRING -> scalar && dtype == DType.STRING ? tensor : null;
            case DEVICE -> tensor.equals(Tensor.scalar("cpu")) ? Boxed.Device.CPU : null;
            case BOOL -> (scalar && dtype == DType.BOOL) ? tensor.getBoolean() : null;
            case INT, FLOAT, COMPLEX, NUMBER -> scalar ? number(type.kind(), tensor) : null;
            case LIST, TUPLE ->
                scalar || type.mayHoldTensors() ? null : rows(tensor).as(type);
            default -> null;
        };
        return value == null ? fail(type, Tensors.typeOf(tensor)) : value;
    }

    private @Nullable Object number(TorchType.Kind kind, Tensor tensor) {
        DType dtype = tensor.dtype();
        if (dtype.isInteger() && (kind == TorchType.Kind.INT || kind == TorchType.Kind.NUMBER)) {
            if (dtype == DType.UINT64 && tensor.reinterpret(DType.INT64).getLong() < 0) {
                throw refused("is past the range of a Python int in PyTorch, which has 64 bits");
            }
            return tensor.getLong();
        }
        boolean real = dtype.isInteger() || dtype.isFloatingPoint();
        if (kind == TorchType.Kind.INT || !(real || dtype.isComplex())) {
            return null;
        }
        double[] parts = (real ? tensor.cast(DType.FLOAT64) : tensor).toDoubleArray();
        if (real && kind != TorchType.Kind.COMPLEX) {
            return parts[0];
        }
        return kind == TorchType.Kind.FLOAT ? null : new Boxed.Complex(parts[0], real ? 0 : parts[1]);
    }

    /** A list of Python scalars may come as one tensor, whose rows are its items. */
    private Given rows(Tensor tensor) {
        long[] rowShape = Arrays.copyOfRange(tensor.shape(), 1, tensor.rank());
        Map<String, @Nullable Object> rows = new LinkedHashMap<>();
        for (long i = 0; i < tensor.dim(0); i++) {
            rows.put(name + "." + i, tensor.slice(i, i + 1).reshape(rowShape));
        }
        return new Given(name, rows);
    }

    private Boxed.ListOf list(TorchType type) {
        Map<String, Given> items = items(true);
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            Given item = items.get(Integer.toString(i));
            if (item == null) {
                throw refused("is a list, whose items are numbered from 0 without gaps, but got "
                        + Names.list(entries.keySet()));
            }
            values.add(item.as(type.element()));
        }
        return new Boxed.ListOf(type.element(), values);
    }

    private Boxed.Tuple tuple(TorchType type) {
        Map<String, Given> items = items(true);
        List<@Nullable Object> values = new ArrayList<>();
        for (TorchType element : type.elements()) {
            String key = Integer.toString(values.size());
            Given absent = new Given(name + "." + key, new LinkedHashMap<>());
            values.add(Objects.requireNonNullElse(items.remove(key), absent).as(element));
        }
        if (!items.isEmpty()) {
            throw refused("is a tuple of " + values.size() + ", which has no item " + Names.list(items.keySet()));
        }
        return new Boxed.Tuple(values);
    }

    private Boxed.Dict dict(TorchType type) {
        TorchType key = type.elements().get(0);
        TorchType value = type.element();
        // A key may hold dots, unless they are needed to name what is inside its value.
        boolean deeper = !value.required().elements().isEmpty();
        List<Boxed.Tuple> pairs = new ArrayList<>();
        items(deeper)
                .forEach((text, item) -> pairs.add(new Boxed.Tuple(Arrays.asList(key(key, text), item.as(value)))));
        return new Boxed.Dict(key, value, pairs);
    }

    private Object key(TorchType type, String text) {
        try {
            Object key = switch (type.kind()) {
                case STRING -> text;
                case INT -> Long.valueOf(text);
                case FLOAT -> Double.valueOf(text);
                case BOOL -> text.matches("True|False") ? Boolean.valueOf(text) : null;
                default -> null;
            };
            // One spelling for each integer, so that no two names are one key.
            if (key != null && (!(key instanceof Long) || key.toString().equals(text))) {
                return key;
            }
        } catch (NumberFormatException e) {
            throw refusedKey(type, text);
        }
        throw refusedKey(type, text);
    }

    private IllegalArgumentException refusedKey(TorchType type, String text) {
        return refused("has keys of type " + type + ", but got " + Names.quote(text));
    }

    /** By the next part of the name, or by all the rest of it. */
    private Map<String, Given> items(boolean splitAtDot) {
        Map<String, Given> items = new LinkedHashMap<>();
        int start = name.length() + 1;
        entries.forEach((full, tensor) -> {
            int dot = splitAtDot ? full.indexOf('.', start) : -1;
            String itemName = dot < 0 ? full : full.substring(0, dot);
            items.computeIfAbsent(itemName.substring(start), key -> new Given(itemName, new LinkedHashMap<>()))
                    .entries
                    .put(full, tensor);
        });
        return items;
    }

    private Object fail(TorchType type, String got) {
        String takes = switch (type.kind()) {
            case TENSOR -> "a tensor of numbers";
            case DEVICE -> "a device, which must be the string 'cpu'";
            case INT, FLOAT, BOOL, COMPLEX, STRING, NUMBER -> "a Python " + type + " as a tensor of rank 0";
            case LIST, TUPLE, DICT -> type + ", with items named like " + Names.quote(name + ".0");
            case ANY -> "a tensor or a string";
            default -> "an object of one of the model's own classes, which Java can't make";
        };
        throw refused("takes " + takes + ", but got " + got);
    }

    private IllegalArgumentException refused(String why) {
        return new IllegalArgumentException("input " + Names.quote(name) + " " + why);
    }
}
