package dev.tenon.torch.internal.rewrite;

import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Handles;
import dev.tenon.torch.internal.boxed.TorchType;
import dev.tenon.torch.internal.ir.AliasAnalysis;
import dev.tenon.torch.internal.ir.Block;
import dev.tenon.torch.internal.ir.Effects;
import dev.tenon.torch.internal.ir.Node;
import dev.tenon.torch.internal.ir.Value;
import dev.tenon.torch.internal.rewrite.LayoutRules.ResultOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Which values' strides determine which others', in a graph as it was saved. */
final class LayoutFlow {
    private final Map<Value, List<Value>> sources = new HashMap<>();
    private final Map<Value, List<Value>> dependents = new HashMap<>();
    private final List<Value> unknownOrders = new ArrayList<>();
    private final Set<Value> observed = new LinkedHashSet<>();
    private final Set<Node> observers = new LinkedHashSet<>();
    private final AliasAnalysis aliases;

    LayoutFlow(FunctionGraph function) {
        aliases = new AliasAnalysis(function.graph());
        for (Value input : function.graph().block().inputs()) {
            // A caller's tensors are row-major. The model's own may not be.
            if (function.changesState() || input.kind() == TorchType.Kind.OBJECT) {
                unknownOrders.add(input);
            }
        }
        function.graph().nodes().forEach(this::addNode);
    }

    /** The values that an operator outside the allowlists reads, or that outlive the call. */
    Set<Value> getObservedValues() {
        return observed;
    }

    List<Value> getSources(Value value) {
        return sources.getOrDefault(value, List.of());
    }

    /** The values whose strides may change with those of {@code origins}, given that no observed value's do. */
    Set<Value> findAffectedValues(Collection<Value> origins) {
        return propagate(origins, value -> !observers.contains(value.node()));
    }

    /** The values whose axes may be in another order than row-major. */
    Set<Value> findPermutedValues() {
        return propagate(unknownOrders, _ -> true);
    }

    private Set<Value> propagate(Collection<Value> origins, Predicate<Value> isReachable) {
        Set<Value> reached = new LinkedHashSet<>(origins);
        Deque<Value> pending = new ArrayDeque<>(reached);
        while (!pending.isEmpty()) {
            dependents.getOrDefault(pending.pop(), List.of()).stream()
                    .filter(isReachable)
                    .filter(reached::add)
                    .forEach(pending::push);
        }
        return reached;
    }

    private void addNode(Node node) {
        switch (node.kind()) {
            case "prim::Constant" -> {
                if (node.output().type().mayHoldTensors() && !isRowMajor(node.output())) {
                    unknownOrders.add(node.output());
                }
            }
            case "prim::If" -> node.blocks().forEach(block -> addPairs(block.outputs(), node.outputs()));
            case "prim::Loop" -> {
                Block body = node.blocks().getFirst();
                List<Value> carried = body.inputs().subList(1, body.inputs().size());
                for (List<Value> targets : List.of(carried, node.outputs())) {
                    addPairs(node.inputs(), targets);
                    addPairs(body.outputs(), targets);
                }
            }
            default -> addOperator(node);
        }
    }

    private void addOperator(Node node) {
        List<Value> inputs = selectTensors(node.inputs());
        List<Value> outputs = selectTensors(node.outputs());
        if (!inputs.isEmpty() && !LayoutRules.acceptsAnyLayout(node, aliases)) {
            observers.add(node);
            observed.addAll(inputs);
            // Such an operator may change the strides of what it writes to, as set_ and resize_ do.
            unknownOrders.addAll(Effects.isOpaque(node) ? inputs : Effects.writes(node));
        }
        if (!inputs.isEmpty() && Effects.storesInFirstInput(node)) {
            List<Value> items =
                    selectTensors(node.inputs().subList(1, node.inputs().size()));
            selectTensors(aliases.findHolders(node.input(0))).forEach(holder -> addEdges(items, holder));
            if (aliases.mayBeExternal(node.input(0))) {
                observed.addAll(items);
            }
        }
        if (outputs.isEmpty()) {
            return;
        }
        ResultOrder order = LayoutRules.getResultOrder(node);
        boolean inPlace = !inputs.isEmpty() && Effects.writes(node).equals(inputs.subList(0, 1));
        if (order == ResultOrder.UNKNOWN) {
            unknownOrders.addAll(outputs);
        }
        if (order != ResultOrder.ROW_MAJOR) {
            outputs.forEach(output -> addEdges(inPlace ? inputs.subList(0, 1) : inputs, output));
        }
    }

    /** Pairs {@code targets} with the last of {@code values}. */
    private void addPairs(List<Value> values, List<Value> targets) {
        for (int i = 0; i < targets.size(); i++) {
            addEdges(List.of(values.get(values.size() - targets.size() + i)), targets.get(i));
        }
    }

    private void addEdges(List<Value> from, Value target) {
        sources.computeIfAbsent(target, _ -> new ArrayList<>()).addAll(from);
        from.forEach(source ->
                dependents.computeIfAbsent(source, _ -> new ArrayList<>()).add(target));
    }

    private static List<Value> selectTensors(List<Value> values) {
        return values.stream().filter(value -> value.type().mayHoldTensors()).toList();
    }

    private static boolean isRowMajor(Value constant) {
        try (Handles scratch = new Handles()) {
            Handle value = constant.constant();
            return value != null
                    && !scratch.add(value).isObject()
                    && scratch.tensorsIn(value).stream().allMatch(LayoutFlow::hasDescendingStrides);
        }
    }

    private static boolean hasDescendingStrides(Handle tensor) {
        if (!tensor.isStrided()) {
            return false;
        }
        List<Long> strides =
                tensor.strides().stream().filter(stride -> stride != 0).toList();
        return strides.equals(strides.stream().sorted().toList().reversed());
    }
}
