package dev.tenon.torch.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.Mixed;
import dev.tenon.batch.AbstractValue.Sequence;
import dev.tenon.batch.FlowRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.TensorValue;
import dev.tenon.batch.UnprovenException;
import dev.tenon.torch.internal.batch.GraphSnapshot.Body;
import dev.tenon.torch.internal.batch.GraphSnapshot.Operation;
import dev.tenon.torch.internal.boxed.Argument;
import dev.tenon.torch.internal.boxed.Schema;
import dev.tenon.torch.internal.boxed.TorchType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;

/**
 * Interprets a graph on abstract values. An effect that it can't follow, such as a write that moves data between rows,
 * could reach any value through an alias, and so ends the whole analysis.
 */
public final class TorchBatchAnalysis {
    private static final int MAX_UNROLLED_STEPS = 100_000;
    private static final int MAX_UNROLLED_ITERATIONS = 64;
    private static final Set<String> ASSERTIONS = Set.of("aten::_assert_async", "aten::_assert_scalar");
    private static final Set<String> LIST_CONSTRUCTORS =
            Set.of("prim::ListConstruct", "aten::list", "aten::size", "aten::slice", "aten::add");
    private static final RuleTable<TorchOperands> RULES = new RuleTable<>();

    static {
        PythonRules.addTo(RULES);
        ElementwiseRules.addTo(RULES);
        LayoutRules.addTo(RULES);
        LayerRules.addTo(RULES);
    }

    private final Map<Integer, AbstractValue> values;

    /** The lists that the graph has constructed, with the conditional depth at which they can be followed as they change. */
    private final IdentityHashMap<List<AbstractValue>, Integer> mutableLists = new IdentityHashMap<>();

    /** For an output of a branch whose condition is known, the number of the value that it passes on. */
    private final Map<Integer, Integer> origins = new HashMap<>();

    private String currentOperator = "";
    private int stepCount;

    /** Inside a branch or loop of which it is not known how often it runs. */
    private int conditionalDepth;

    /** Inside a branch whose condition depends on the rows. */
    private int mixedDepth;

    private TorchBatchAnalysis(GraphSnapshot graph) {
        values = new HashMap<>(graph.constants());
    }

    /** {@code arguments} are the graph's last inputs. Returns one value for each output. */
    public static List<AbstractValue> run(GraphSnapshot graph, List<AbstractValue> arguments) {
        TorchBatchAnalysis analysis = new TorchBatchAnalysis(graph);
        try {
            return analysis.runBody(graph.body(), arguments);
        } catch (UnprovenException _) {
            return Collections.nCopies(graph.body().outputs().size(), new Mixed(analysis.currentOperator));
        }
    }

    /** The value of a constant argument. */
    public static AbstractValue describeLiteral(@Nullable Object literal) {
        return GraphSnapshot.describe(literal);
    }

    private List<AbstractValue> runBody(Body body, List<AbstractValue> arguments) {
        bind(
                body.inputs()
                        .subList(
                                body.inputs().size() - arguments.size(),
                                body.inputs().size()),
                arguments);
        for (Operation operation : body.operations()) {
            stepCount++;
            List<AbstractValue> inputs = lookUp(operation.inputs());
            currentOperator =
                    FlowRules.findMixed(new Sequence(inputs)) instanceof Mixed(String cause) ? cause : operation.kind();
            List<AbstractValue> outputs = evaluate(operation, inputs);
            if (LIST_CONSTRUCTORS.contains(operation.kind()) && outputs.getFirst() instanceof Sequence list) {
                mutableLists.put(list.items(), conditionalDepth);
            }
            bind(operation.outputs(), outputs);
        }
        return lookUp(body.outputs());
    }

    private List<AbstractValue> evaluate(Operation operation, List<AbstractValue> inputs) {
        String kind = operation.kind();
        if (kind.equals("prim::If")) {
            return runBranches(operation, inputs.getFirst());
        }
        if (kind.equals("prim::Loop")) {
            return runLoop(operation.bodies().getFirst(), inputs);
        }
        require(operation.bodies().isEmpty() && !kind.matches("prim::(SetAttr|Call\\w+|fork|PythonOp)"));
        if (kind.matches("aten::__is(not)?__")
                && getOrigin(operation.inputs().getFirst())
                        == getOrigin(operation.inputs().getLast())
                && inputs.getFirst() instanceof TensorValue tensor
                && !tensor.isShared()) {
            return List.of(Count.of(kind.equals("aten::__is__")));
        }
        if (ASSERTIONS.contains(kind)) {
            require(mixedDepth == 0 && FlowRules.holdsForEachRow(inputs.getFirst(), true));
            return List.of();
        }
        require(mixedDepth == 0 || !kind.equals("prim::RaiseException"));
        Schema schema = operation.schema();
        if (schema == null || schema.arguments().stream().noneMatch(Argument::written)) {
            return applyRule(operation, kind, inputs);
        }
        require(mixedDepth == 0 && schema.arguments().stream().skip(1).noneMatch(Argument::written));
        if (inputs.getFirst() instanceof Sequence list
                && schema.arguments().getFirst().type().kind() == TorchType.Kind.LIST) {
            require(mutableLists.getOrDefault(list.items(), -1) == conditionalDepth);
            PythonRules.mutateList(kind, list.items(), inputs);
            return Collections.nCopies(operation.outputs().size(), list);
        }
        return applyInPlace(operation, inputs);
    }

    /** The write must leave each row where it is, so that what is known of the target's views still holds. */
    private List<AbstractValue> applyInPlace(Operation operation, List<AbstractValue> inputs) {
        String kind = operation.kind();
        require(kind.endsWith("_") && inputs.getFirst() instanceof TensorValue);
        List<AbstractValue> outputs = applyRule(operation, kind.substring(0, kind.length() - 1), inputs);
        require(outputs.getFirst().equals(inputs.getFirst()));
        return outputs;
    }

    private static List<AbstractValue> applyRule(Operation operation, String kind, List<AbstractValue> inputs) {
        Schema schema = operation.schema();
        String name = kind.startsWith("aten::") ? kind.substring("aten::".length()) : kind;
        String overload = schema == null ? name : name + "." + schema.overload();
        int outputCount = operation.outputs().size();
        return FlowRules.applyRule(
                operation.kind(),
                inputs,
                outputCount,
                () -> RULES.apply(
                        RULES.contains(overload) ? overload : name, new TorchOperands(schema, inputs, outputCount)));
    }

    private List<AbstractValue> runBranches(Operation operation, AbstractValue condition) {
        Body whenTrue = operation.bodies().get(0);
        Body whenFalse = operation.bodies().get(1);
        operation.outputs().forEach(origins::remove);
        if (condition instanceof Count count && !count.perRow()) {
            Body taken = count.value() != 0 ? whenTrue : whenFalse;
            List<AbstractValue> outputs = runBody(taken, List.of());
            for (int i = 0; i < outputs.size(); i++) {
                origins.put(
                        operation.outputs().get(i), getOrigin(taken.outputs().get(i)));
            }
            return outputs;
        }
        // A batch that raises is split, so only one that doesn't must agree with its rows alone.
        if (raises(whenTrue) != raises(whenFalse)
                && mixedDepth == 0
                && FlowRules.holdsForEachRow(condition, raises(whenFalse))) {
            return runBody(raises(whenFalse) ? whenTrue : whenFalse, List.of());
        }
        boolean isShared = FlowRules.isShared(condition);
        mixedDepth += isShared ? 0 : 1;
        List<AbstractValue> merged = runConditionally(() -> FlowRules.merge(
                "prim::If", freezeLists(runBody(whenTrue, List.of())), freezeLists(runBody(whenFalse, List.of()))));
        mixedDepth -= isShared ? 0 : 1;
        return isShared
                ? merged
                : Collections.nCopies(merged.size(), condition instanceof Mixed ? condition : new Mixed("prim::If"));
    }

    private int getOrigin(int number) {
        return origins.getOrDefault(number, number);
    }

    private static boolean raises(Body body) {
        return body.operations().stream().anyMatch(operation -> operation.kind().equals("prim::RaiseException"));
    }

    /** The inputs are the trip count, the condition and the carried values. A body's outputs are the last two. */
    private List<AbstractValue> runLoop(Body body, List<AbstractValue> inputs) {
        AbstractValue tripCount = inputs.getFirst();
        require(FlowRules.isShared(tripCount));
        List<AbstractValue> state = inputs.subList(1, inputs.size());
        for (long iteration = 0;
                tripCount instanceof Count count && state.getFirst() instanceof Count condition;
                iteration++) {
            if (iteration >= count.value() || condition.value() == 0) {
                return state.subList(1, state.size());
            }
            if (iteration == MAX_UNROLLED_ITERATIONS || stepCount > MAX_UNROLLED_STEPS) {
                break;
            }
            state = runIteration(body, Count.of(iteration), state);
        }
        List<AbstractValue> initial = state;
        state = runConditionally(() -> FlowRules.findFixedPoint(
                "prim::Loop", initial, current -> freezeLists(runIteration(body, TensorValue.SCALAR, current))));
        currentOperator = "prim::Loop";
        require(FlowRules.isShared(state.getFirst()));
        return state.subList(1, state.size());
    }

    private List<AbstractValue> runIteration(Body body, AbstractValue index, List<AbstractValue> state) {
        List<AbstractValue> arguments = new ArrayList<>(state);
        arguments.set(0, index);
        return runBody(body, arguments);
    }

    private List<AbstractValue> runConditionally(Supplier<List<AbstractValue>> action) {
        conditionalDepth++;
        List<AbstractValue> outputs = action.get();
        conditionalDepth--;
        return outputs;
    }

    /** Merging copies a list, and the copy would miss a later change. */
    private List<AbstractValue> freezeLists(List<AbstractValue> results) {
        results.forEach(result -> mutableLists.remove(result.asList()));
        return results;
    }

    private List<AbstractValue> lookUp(List<Integer> numbers) {
        return numbers.stream()
                .map(number -> values.getOrDefault(number, new Mixed("the model's state")))
                .toList();
    }

    private void bind(List<Integer> numbers, List<AbstractValue> bound) {
        for (int i = 0; i < numbers.size(); i++) {
            values.put(numbers.get(i), bound.get(i));
        }
    }
}
