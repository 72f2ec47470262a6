package dev.tenon.io;

import dev.tenon.DType;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.support.Names;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** Gives the values of a JSON document their flat names, and the dtypes that a signature has for them. */
final class JsonBinder {
    private static final int MAX_NAME_LENGTH = 1000;
    private static final Set<String> TYPED_KEYS = Set.of("dtype", "shape", "values");

    private final List<TensorSpec> specs;
    private final Map<String, TensorSpec> byName = new HashMap<>();
    /** The names that stand for several specs, as {@code pair} does for {@code pair.0} and {@code pair.1}. */
    private final Set<String> groups = new HashSet<>();

    private final Map<String, Tensor> tensors = new LinkedHashMap<>();
    private final Set<String> none = new HashSet<>();

    JsonBinder(List<TensorSpec> specs) {
        this.specs = specs;
        for (TensorSpec spec : specs) {
            byName.put(spec.name(), spec);
            for (int dot = spec.name().indexOf('.'); dot >= 0; dot = spec.name().indexOf('.', dot + 1)) {
                groups.add(spec.name().substring(0, dot));
            }
        }
    }

    TensorJson.Inputs bind(@Nullable Object document) {
        if (document instanceof Map<?, ?> members && !isTensor(members)) {
            members.forEach((name, value) -> add(name.toString(), value));
        } else {
            List<TensorSpec> candidates = specs.size() == 1
                    ? specs
                    : specs.stream().filter(spec -> !spec.optional()).toList();
            if (candidates.size() != 1) {
                throw new IllegalArgumentException("the JSON must be an object with the keys "
                        + Names.list(specs.stream().map(TensorSpec::name).toList()));
            }
            add(candidates.get(0).name(), document);
        }
        return new TensorJson.Inputs(tensors, none);
    }

    TensorJson.Inputs bind(String name, @Nullable Object value) {
        add(name, value);
        return new TensorJson.Inputs(tensors, none);
    }

    private void add(String name, @Nullable Object value) {
        if (name.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException(
                    "the name " + Names.quote(name) + " is past the limit of " + MAX_NAME_LENGTH + " characters");
        }
        TensorSpec spec = byName.get(name);
        boolean container = spec == null ? groups.contains(name) : spec.kind() == TensorSpec.Kind.NESTED;
        if (value instanceof Map<?, ?> members && !isTensor(members) && (spec == null || container)) {
            members.forEach((key, member) -> add(name + "." + key, member));
        } else if (value instanceof List<?> items && container) {
            for (int i = 0; i < items.size(); i++) {
                add(name + "." + i, items.get(i));
            }
        } else if (tensors.containsKey(name) || none.contains(name)) {
            throw new IllegalArgumentException(Names.quote(name) + " is given twice");
        } else if (value == null) {
            none.add(name);
        } else {
            try {
                tensors.put(name, tensor(value, spec == null ? containerOf(name) : spec));
            } catch (IllegalArgumentException e) {
                throw TenonException.addContext(Names.quote(name), e);
            }
        }
    }

    private @Nullable TensorSpec containerOf(String name) {
        return specs.stream()
                .filter(spec -> spec.kind() == TensorSpec.Kind.NESTED && name.startsWith(spec.name() + "."))
                .findFirst()
                .orElse(null);
    }

    private static boolean isTensor(Map<?, ?> members) {
        return JsonElements.isBase64(members) || isTyped(members);
    }

    private static boolean isTyped(Map<?, ?> members) {
        return members.get("dtype") instanceof String
                && members.containsKey("values")
                && TYPED_KEYS.containsAll(members.keySet());
    }

    private static Tensor tensor(Object value, @Nullable TensorSpec spec) {
        if (value instanceof Map<?, ?> members && isTyped(members)) {
            Tensor tensor = new JsonElements(members.get("values")).toTensor(dtype(members.get("dtype")));
            return members.containsKey("shape")
                    ? tensor.reshape(new JsonElements(members.get("shape"))
                            .toTensor(DType.INT64)
                            .toLongArray())
                    : tensor;
        }
        Tensor tensor = new JsonElements(value).toTensor(spec == null ? null : spec.dtype());
        List<Long> shape = spec == null ? null : spec.shape();
        if (tensor.size() == 0 && shape != null && shape.size() > tensor.rank()) {
            // An empty array says nothing of the dimensions inside it.
            long[] completed = Arrays.copyOf(tensor.shape(), shape.size());
            for (int axis = tensor.rank(); axis < completed.length; axis++) {
                completed[axis] = Math.max(0, shape.get(axis));
            }
            return tensor.reshape(completed);
        }
        return tensor;
    }

    private static DType dtype(@Nullable Object name) {
        List<String> names = Arrays.stream(DType.values()).map(DType::toString).toList();
        int index = names.indexOf(String.valueOf(name));
        if (index < 0) {
            throw new IllegalArgumentException(Names.unknown("dtype", String.valueOf(name), names));
        }
        return DType.values()[index];
    }
}
