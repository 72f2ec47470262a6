package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.torch.internal.boxed.Boxed;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;

/** The nodes that build and take apart lists, tuples, dicts and optionals, whose items may be traced tensors. */
final class Containers {
    private static final Set<String> KINDS = Set.of(
            "prim::ListConstruct",
            "prim::ListUnpack",
            "prim::TupleConstruct",
            "prim::TupleUnpack",
            "prim::TupleIndex",
            "prim::DictConstruct",
            "prim::unchecked_cast",
            "prim::Uninitialized",
            "aten::__is__",
            "aten::__isnot__");

    private static final Set<String> LIST_OPERATORS = Set.of(
            "aten::__getitem__.t", "aten::len.t", "aten::append.t", "aten::list.t", "aten::add.t", "aten::slice.t");

    private Containers() {}

    static boolean covers(Instruction instruction) {
        return KINDS.contains(instruction.kind)
                || (instruction.schema != null && LIST_OPERATORS.contains(instruction.schema.fullName()));
    }

    /** Returns the node's results. A list is an {@link ArrayList}, which {@code aten::append} changes. */
    static List<?> evaluate(String kind, List<@Nullable Object> arguments) {
        Object first = arguments.isEmpty() ? null : arguments.getFirst();
        if (kind.endsWith("Unpack")) {
            return getItems(first);
        }
        return Collections.singletonList(
                switch (kind) {
                    case "prim::ListConstruct" -> new ArrayList<>(arguments);
                    case "prim::TupleConstruct" -> new Boxed.Tuple(arguments);
                    case "prim::DictConstruct" -> createDict(arguments);
                    case "prim::unchecked_cast" -> first;
                    case "prim::Uninitialized" -> Boxed.Opaque.VALUE;
                    case "aten::__is__", "aten::__isnot__" -> {
                        require(first == null || arguments.get(1) == null, "a comparison with None");
                        yield (first == null && arguments.get(1) == null) == kind.equals("aten::__is__");
                    }
                    case "aten::len" -> (long) getItems(first).size();
                    case "aten::list" -> new ArrayList<>(getItems(first));
                    case "aten::append" -> {
                        getItems(first).add(arguments.get(1));
                        yield first;
                    }
                    case "aten::add" -> {
                        List<@Nullable Object> joined = new ArrayList<>(getItems(first));
                        joined.addAll(getItems(arguments.get(1)));
                        yield joined;
                    }
                    case "aten::slice" -> slice(getItems(first), arguments);
                    default ->
                        getItems(first)
                                .get(Shapes.normalizeAxis(
                                        toLong(arguments.get(1), 0),
                                        getItems(first).size()));
                });
    }

    private static Boxed.Dict createDict(List<@Nullable Object> keysAndValues) {
        List<Boxed.Tuple> entries = new ArrayList<>();
        for (int i = 0; i < keysAndValues.size(); i += 2) {
            entries.add(new Boxed.Tuple(keysAndValues.subList(i, i + 2)));
        }
        require(
                entries.stream()
                                .map(entry -> entry.items().getFirst())
                                .distinct()
                                .count()
                        == entries.size(),
                "distinct keys");
        return new Boxed.Dict(TorchType.ANY, TorchType.ANY, entries);
    }

    private static List<@Nullable Object> slice(List<@Nullable Object> items, List<@Nullable Object> arguments) {
        require(toLong(arguments.get(3), 1) == 1, "a list slice with the step 1");
        int start = Shapes.clampIndex(toLong(arguments.get(1), 0), items.size());
        int end = Shapes.clampIndex(toLong(arguments.get(2), items.size()), items.size());
        return new ArrayList<>(items.subList(start, Math.max(start, end)));
    }

    private static long toLong(@Nullable Object argument, long defaultValue) {
        return argument instanceof Long value ? value : defaultValue;
    }

    @SuppressWarnings("unchecked") // the interpreter's lists hold any objects
    private static List<@Nullable Object> getItems(@Nullable Object container) {
        if ((container instanceof Boxed.Tuple tuple ? tuple.items() : container) instanceof List<?> items) {
            return (List<@Nullable Object>) items;
        }
        throw new UnsupportedGraphException("the executor requires a list or a tuple");
    }
}
