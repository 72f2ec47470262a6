package dev.tenon.torch;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.spi.Tensors;
import dev.tenon.support.Names;
import dev.tenon.torch.internal.aten.NamesSwitch;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.guard.AllocationGuard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jetbrains.annotations.Nullable;

/** The overloads that one name stands for. A call takes the first that its arguments fit, as in Python. Thread-safe. */
final class AtenOperator {
    private static final String NAMESPACE = "aten::";
    private static final int SUGGESTIONS = 5;
    private static final Map<String, AtenOperator> KNOWN = new ConcurrentHashMap<>();

    private static volatile @Nullable List<String> allNames;

    private final String name;
    private final List<Overload> overloads;
    private final boolean wrapsNumbers;

    private AtenOperator(String name, List<Overload> overloads, boolean wrapsNumbers) {
        this.name = name;
        this.overloads = overloads;
        this.wrapsNumbers = wrapsNumbers;
    }

    static AtenOperator named(String name) {
        AtenOperator known = KNOWN.get(name);
        return known != null ? known : KNOWN.computeIfAbsent(name, AtenOperator::find);
    }

    static List<String> allNames() {
        List<String> names = allNames;
        if (names == null) {
            names = Operator.allNames().stream()
                    .filter(name ->
                            name.startsWith(NAMESPACE) && !callable(name).isEmpty())
                    .map(name -> name.substring(NAMESPACE.length()))
                    .toList();
            allNames = names;
        }
        return names;
    }

    private static AtenOperator find(String name) {
        AllocationGuard.install();
        String[] parts = (name.startsWith(NAMESPACE) ? name.substring(NAMESPACE.length()) : name).split("\\.", 2);
        List<Overload> all = callable(NAMESPACE + parts[0]);
        if (all.isEmpty()) {
            List<String> near = Names.nearest(parts[0], allNames(), SUGGESTIONS);
            throw new IllegalArgumentException("no ATen operator " + Names.quote(name)
                    + (near.isEmpty() ? "; Aten.operators() lists them" : "; the nearest are " + Names.list(near)));
        }
        if (parts.length == 1) {
            return new AtenOperator(name, all, WrappedNumbers.appliesTo(parts[0]));
        }
        List<String> names = all.stream()
                .map(overload -> overload.operator().schema().overload())
                .map(overload -> overload.isEmpty() ? "default" : overload)
                .toList();
        if (!names.contains(parts[1])) {
            throw new IllegalArgumentException(parts[0] + " has " + Names.unknown("overload", parts[1], names));
        }
        return new AtenOperator(name, List.of(all.get(names.indexOf(parts[1]))), false);
    }

    private static List<Overload> callable(String qualifiedName) {
        return Operator.overloads(qualifiedName).stream()
                .map(Overload::new)
                .filter(Overload::isCallable)
                .toList();
    }

    List<String> schemas() {
        return overloads.stream()
                .map(overload -> overload.operator().toString())
                .toList();
    }

    NamedTensor callForTensor(Object[] arguments) {
        List<@Nullable Object> results = call(arguments);
        if (results.size() == 1 && results.get(0) instanceof NamedTensor tensor) {
            return tensor;
        }
        throw new IllegalArgumentException(
                name + " returns " + describe(results) + ", not one tensor; call it with Aten.tensors or Aten.results");
    }

    List<NamedTensor> callForTensors(Object[] arguments) {
        List<@Nullable Object> results = call(arguments);
        List<NamedTensor> tensors = new ArrayList<>();
        for (Object result : results.size() == 1 && results.get(0) instanceof List<?> list ? list : results) {
            if (!(result instanceof NamedTensor tensor)) {
                throw new IllegalArgumentException(
                        name + " returns " + describe(results) + ", not only tensors; call it with Aten.results");
            }
            tensors.add(tensor);
        }
        return List.copyOf(tensors);
    }

    List<@Nullable Object> call(Object[] arguments) {
        int positional = arguments.length;
        while (positional > 0 && arguments[positional - 1] instanceof Aten.Keyword) {
            positional--;
        }
        Object[] passed = wrapsNumbers ? WrappedNumbers.wrap(arguments) : arguments;
        try {
            for (Overload overload : overloads) {
                List<@Nullable Object> boxed = overload.bind(passed, positional);
                if (boxed != null) {
                    return overload.run(boxed);
                }
            }
        } catch (TenonException | IllegalArgumentException e) {
            throw TenonException.addContext(NamesSwitch.get() ? name : name + ", with names off", e);
        }
        throw new IllegalArgumentException(name + " can't take " + describe(Arrays.asList(arguments)) + "; it takes\n  "
                + String.join("\n  ", schemas()));
    }

    private static String describe(List<?> values) {
        return values.stream().map(AtenOperator::describeOne).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String describeOne(@Nullable Object value) {
        return switch (value) {
            case null -> "null";
            case Aten.Keyword(String name, Object argument) -> Names.quote(name) + "=" + describeOne(argument);
            case NamedTensor named -> describeOne(named.tensor());
            case Tensor tensor -> Tensors.typeOf(tensor);
            case String text -> Names.quote(text);
            case List<?> list -> "a list of " + list.size();
            case Number _, Boolean _, Enum<?> _ -> value.toString();
            default -> value.getClass().getSimpleName();
        };
    }
}
