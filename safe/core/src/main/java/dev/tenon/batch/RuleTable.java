package dev.tenon.batch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The allowlist of one back end: its operators that have a rule. Thread-safe once it is filled.
 *
 * @param <O> the back end's view of an operator's inputs
 */
public final class RuleTable<O extends Operands> {
    private final Map<String, Function<O, List<AbstractValue>>> rules = new HashMap<>();

    /** Adds the rule of operators with one output, whose {@code names} are separated by white space. */
    public void add(String names, Function<O, ? extends AbstractValue> rule) {
        addWithOutputs(names, operands -> List.of(rule.apply(operands)));
    }

    /** Like {@link #add}, for any number of outputs. */
    public void addWithOutputs(String names, Function<O, List<AbstractValue>> rule) {
        for (String name : names.strip().split("\\s+", -1)) {
            if (rules.put(name, rule) != null) {
                throw new IllegalArgumentException("operator " + name + " already has a rule");
            }
        }
    }

    public boolean contains(String name) {
        return rules.containsKey(name);
    }

    /** Throws {@link UnprovenException} if there is no rule, or its precondition doesn't hold. */
    public List<AbstractValue> apply(String name, O operands) {
        Function<O, List<AbstractValue>> rule = rules.get(name);
        if (rule == null) {
            throw new UnprovenException();
        }
        return operands.confirm(rule.apply(operands));
    }
}
