package dev.tenon.torch.internal.run;

import dev.tenon.Backend.Results;
import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.boxed.Boxed;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jetbrains.annotations.Nullable;

/** Gives a function's results their flat names. A None has none. */
final class FlatOutputs {
    private final Map<String, Tensor> flat = new LinkedHashMap<>();

    private FlatOutputs() {}

    static Results of(List<String> names, List<@Nullable Object> results) {
        Tensor[] tensors = new Tensor[results.size()];
        for (int i = 0; i < tensors.length; i++) {
            if (!(results.get(i) instanceof Tensor tensor)) {
                return flatten(names, results);
            }
            tensors[i] = tensor;
        }
        return new Results(names, tensors);
    }

    private static Results flatten(List<String> names, List<@Nullable Object> results) {
        FlatOutputs outputs = new FlatOutputs();
        for (int i = 0; i < results.size(); i++) {
            outputs.add(names.get(i), results.get(i));
        }
        return new Results(
                List.copyOf(outputs.flat.keySet()), outputs.flat.values().toArray(Tensor[]::new));
    }

    private void add(String name, @Nullable Object value) {
        if (value instanceof Boxed.Tuple tuple) {
            addAll(name, tuple.items());
        } else if (value instanceof Boxed.ListOf list) {
            addAll(name, list.items());
        } else if (value instanceof Boxed.Dict dict) {
            for (Boxed.Tuple entry : dict.entries()) {
                add(name + "." + key(name, entry.items().get(0)), entry.items().get(1));
            }
        } else if (value != null && flat.put(name, leaf(name, value)) != null) {
            throw unsupported(name, "is the flat name of two results");
        }
    }

    private void addAll(String name, List<?> items) {
        for (int i = 0; i < items.size(); i++) {
            add(name + "." + i, items.get(i));
        }
    }

    static String key(String name, Object key) {
        if (key instanceof Tensor text && text.dtype() == DType.STRING) {
            try {
                return text.getString();
            } catch (IllegalStateException e) {
                throw unsupported(name, "is a dict with a key that isn't UTF-8");
            }
        }
        if (key instanceof Boolean flag) {
            return flag ? "True" : "False";
        }
        if (key instanceof Number) {
            return key.toString();
        }
        throw unsupported(name, "is a dict whose keys are neither strings nor numbers");
    }

    static Tensor leaf(String name, Object value) {
        return switch (value) {
            case Tensor tensor -> tensor;
            case Long number -> Tensor.scalar(number.longValue());
            case Double number -> Tensor.scalar(number.doubleValue());
            case Boolean flag -> Tensor.scalar(flag.booleanValue());
            case Boxed.Complex(double real, double imaginary) ->
                Tensor.ofComplex(new double[] {real, imaginary}, new long[0]);
            case Boxed.Named named -> named.tensor();
            case Boxed.Device _ -> Tensor.scalar("cpu");
            default ->
                throw unsupported(name, "is an object; return tensors, numbers, strings, tuples, lists or dicts");
        };
    }

    private static TenonException unsupported(String name, String why) {
        return new TenonException(ErrorCode.UNSUPPORTED_OPERATION, "output " + Names.quote(name) + " " + why);
    }
}
