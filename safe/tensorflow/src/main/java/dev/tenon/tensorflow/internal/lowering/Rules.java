package dev.tenon.tensorflow.internal.lowering;

import dev.tenon.executor.graph.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jetbrains.annotations.Nullable;

/** The ops that the executor computes itself. A rule returns the op's leading outputs, or throws if it can't. */
final class Rules {
    private static final Rules ALL = new Rules();

    static {
        ShapeRules.addTo(ALL);
        SamplingRules.addTo(ALL);
        PointwiseRules.addTo(ALL);
        LayerRules.addTo(ALL);
    }

    private final Map<String, Function<Call, List<Value>>> byOp = new HashMap<>();

    private Rules() {}

    static @Nullable Function<Call, List<Value>> find(String op) {
        return ALL.byOp.get(op);
    }

    /** {@code ops} are separated by spaces. */
    void add(String ops, Function<Call, Value> rule) {
        addMultiple(ops, call -> List.of(rule.apply(call)));
    }

    void addMultiple(String ops, Function<Call, List<Value>> rule) {
        for (String op : ops.split(" ", -1)) {
            byOp.put(op, rule);
        }
    }
}
