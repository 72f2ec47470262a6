package dev.tenon.torch.internal.export;

import dev.tenon.support.Names;
import dev.tenon.torch.internal.archive.FxNode;
import dev.tenon.torch.internal.archive.Refusals;
import dev.tenon.torch.internal.boxed.Operator;
import dev.tenon.torch.internal.ir.Effects;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;

/** Finds what a node calls: one of libtorch's operators, or one of the few things that exist only in Python. */
final class Targets {
    private static final String OPERATORS = "torch.ops.";
    private static final String NO_OVERLOAD = ".default";

    /** Adds what a node does to the graph, and defines its results. */
    interface Translation {
        void apply(Scope scope, FxNode node);
    }

    private static final List<Map<String, Translation>> SPECIAL =
            List.of(PythonOperators.ALL, Assertions.ALL, ControlFlow.ALL, Prims.ALL, Substitutes.ALL);

    private Targets() {}

    static void requireKnown(Stream<FxNode> nodes) {
        List<String> unknown = nodes.map(FxNode::target)
                .distinct()
                .filter(target -> translation(target) == null)
                .map(Targets::shortName)
                .sorted()
                .toList();
        if (!unknown.isEmpty()) {
            throw Refusals.unsupported(
                    "libtorch lacks the operators " + Names.list(unknown) + ". LoadOptions.withOpLibraries"
                            + " loads a library of custom operators; those that Python code defines must be replaced by"
                            + " PyTorch's own, or decomposed, before saving");
        }
    }

    static @Nullable Translation translation(String target) {
        String name = shortName(target);
        for (Map<String, Translation> table : SPECIAL) {
            if (table.containsKey(name)) {
                return table.get(name);
            }
        }
        Operator operator = operator(target);
        return operator == null ? null : (scope, node) -> OperatorCall.translate(scope, node, operator);
    }

    /** The operator that libtorch has registered for a target such as {@code torch.ops.aten.add.Tensor}. */
    static @Nullable Operator operator(String target) {
        if (!target.startsWith(OPERATORS)) {
            return null;
        }
        Operator tenonOverload = Operator.find(shortName(target) + "." + Effects.TENON_OVERLOAD);
        return tenonOverload != null ? tenonOverload : Operator.find(shortName(target));
    }

    /** Such as {@code aten::add.Tensor}, {@code aten::relu} or {@code _operator.add}. */
    static String shortName(String target) {
        if (!target.startsWith(OPERATORS)) {
            return target;
        }
        String name = target.substring(OPERATORS.length());
        int end = name.endsWith(NO_OVERLOAD) ? name.length() - NO_OVERLOAD.length() : name.length();
        int dot = name.indexOf('.');
        return dot < 0 || dot >= end ? name : name.substring(0, dot) + "::" + name.substring(dot + 1, end);
    }
}
