package dev.tenon;

import dev.tenon.Backend.Arguments;
import dev.tenon.support.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** Checks named inputs against a function's specs and puts them in the specs' order. */
final class InputBinder {
    private final TensorSpec[] specs;
    private final String[] names;
    /** Unboxed, for the check on every call; null where the rank is open. */
    private final long[][] shapes;

    private final Map<String, TensorSpec> byName = new HashMap<>();

    InputBinder(List<TensorSpec> inputs) {
        specs = inputs.toArray(TensorSpec[]::new);
        names = new String[specs.length];
        shapes = new long[specs.length][];
        for (int i = 0; i < specs.length; i++) {
            // Callers mostly write names as literals, which then match by identity.
            names[i] = specs[i].name().intern();
            byName.put(names[i], specs[i]);
            List<Long> shape = specs[i].shape();
            if (shape != null) {
                shapes[i] = shape.stream().mapToLong(Long::longValue).toArray();
            }
        }
    }

    Arguments bind(Map<String, Tensor> inputs, Set<String> none) {
        Tensor[] values = new Tensor[specs.length];
        int found = 0;
        for (int i = 0; i < specs.length; i++) {
            values[i] = inputs.get(names[i]);
            found += values[i] == null ? 0 : 1;
        }
        // An unknown name is reported first, because a misspelling also leaves an input missing.
        Map<String, Tensor> nested = found == inputs.size() ? Map.of() : nestedItems(inputs);
        if (!none.isEmpty()) {
            none.forEach(name -> checkNone(name, inputs));
        }
        if (found < specs.length) {
            checkNoneMissing(values);
        }
        for (int i = 0; i < specs.length; i++) {
            if (values[i] != null && specs[i].kind() == TensorSpec.Kind.TENSOR && !fits(i, values[i])) {
                throw new IllegalArgumentException("input " + Names.quote(names[i]) + " takes " + specs[i].describe()
                        + ", but got " + values[i].describeType());
            }
        }
        return new Arguments(values, nested, none);
    }

    private boolean fits(int input, Tensor value) {
        DType dtype = specs[input].dtype();
        if (dtype != null && dtype != value.dtype) {
            return false;
        }
        long[] expected = shapes[input];
        if (expected == null) {
            return true;
        }
        if (expected.length != value.shape.length) {
            return false;
        }
        for (int axis = 0; axis < expected.length; axis++) {
            if (expected[axis] >= 0 && expected[axis] != value.shape[axis]) {
                return false;
            }
        }
        return true;
    }

    private Map<String, Tensor> nestedItems(Map<String, Tensor> inputs) {
        Map<String, Tensor> nested = new LinkedHashMap<>();
        inputs.forEach((name, value) -> {
            TensorSpec spec = specFor(name);
            if (value == null) {
                throw new IllegalArgumentException("input " + Names.quote(name) + " is null");
            }
            if (!spec.name().equals(name)) {
                nested.put(name, value);
            }
        });
        return nested;
    }

    /** The spec of that name, or of the list or dict that it is an item of. */
    private TensorSpec specFor(@Nullable String name) {
        if (name == null) {
            throw new IllegalArgumentException("an input's name is null");
        }
        TensorSpec exact = byName.get(name);
        if (exact != null) {
            return exact;
        }
        for (TensorSpec spec : specs) {
            if (spec.kind() == TensorSpec.Kind.NESTED && name.startsWith(spec.name() + ".")) {
                return spec;
            }
        }
        throw new IllegalArgumentException(Names.unknown("input", name, Arrays.asList(names)));
    }

    private void checkNone(String name, Map<String, Tensor> inputs) {
        TensorSpec spec = specFor(name);
        if (inputs.containsKey(name)) {
            throw new IllegalArgumentException("input " + Names.quote(name) + " is given both as a tensor and as None");
        }
        if (isRequired(spec)) {
            throw new IllegalArgumentException(
                    "input " + Names.quote(name) + " takes " + spec.describe() + ", but got None");
        }
    }

    private void checkNoneMissing(Tensor[] values) {
        List<String> missing = new ArrayList<>();
        for (int i = 0; i < specs.length; i++) {
            if (values[i] == null && isRequired(specs[i])) {
                missing.add(Names.quote(names[i]) + " (" + specs[i].describe() + ")");
            }
        }
        if (!missing.isEmpty()) {
            throw new IllegalArgumentException("missing input " + String.join(", ", missing) + "; the inputs are "
                    + Names.list(Arrays.asList(names)));
        }
    }

    /** A list or dict may be empty, and then no name stands for it. */
    private static boolean isRequired(TensorSpec spec) {
        return !spec.optional() && spec.kind() != TensorSpec.Kind.NESTED;
    }
}
