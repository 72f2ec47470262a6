package dev.tenon.torch.internal.lowering;

import dev.tenon.executor.graph.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/**
 * The ATen operators that the executor computes itself. A rule returns the operator's first result, as a {@code Value}
 * or a list of them, or all its {@link Results}, or throws {@code UnsupportedGraphException}.
 */
final class Rules {
    private static final Rules VIEWS = new Rules();
    private static final Rules ALL = new Rules();

    static {
        ViewRules.addTo(VIEWS);
        ALL.byName.putAll(VIEWS.byName);
        CopyRules.addTo(ALL);
        PointwiseRules.addTo(ALL);
        ProductRules.addTo(ALL);
        ImageRules.addTo(ALL);
        ReductionRules.addTo(ALL);
        RecurrentRules.addTo(ALL);
    }

    private final Map<String, Function<Call, Object>> byName = new HashMap<>();

    /** All the results of an operator that has several. */
    record Results(List<Value> values) {}

    private Rules() {}

    /** {@code kind} is such as {@code aten::add}. */
    static @Nullable Function<Call, Object> find(String kind) {
        return ALL.byName.get(kind);
    }

    /** Whether the rule only selects or rearranges its first argument, so that it keeps a weight a weight. */
    static boolean isView(String kind) {
        return VIEWS.byName.containsKey(kind);
    }

    /** {@code names} are separated by spaces, and lack their namespace. */
    void add(String names, Function<Call, Object> rule) {
        for (String name : names.split(" ", -1)) {
            byName.put("aten::" + name, rule);
        }
    }
}
