package dev.tenon.tensorflow.internal.batch;

import static dev.tenon.batch.UnprovenException.require;

import dev.tenon.batch.AbstractValue;
import dev.tenon.batch.AbstractValue.Count;
import dev.tenon.batch.AbstractValue.Mixed;
import dev.tenon.batch.AbstractValue.RowCondition;
import dev.tenon.batch.FlowRules;
import dev.tenon.batch.RuleTable;
import dev.tenon.batch.UnprovenException;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.flat.Order;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/** Interprets a saved graph, or one call of a function in it, on abstract values. */
public final class TensorFlowBatchAnalysis {
    private static final int MAX_DEPTH = 100;
    private static final RuleTable<NodeOperands> RULES = new RuleTable<>();

    static {
        ArithmeticRules.addTo(RULES);
        ArrayRules.addTo(RULES);
        LayerRules.addTo(RULES);
    }

    private final Library library;
    private final Map<String, NodeDef> nodes = new HashMap<>();
    private final Map<Endpoint, AbstractValue> feeds;
    private final int depth;
    private final Map<String, List<AbstractValue>> outputs = new HashMap<>();

    /** Shared with the calls inside: the assertions and branches that a batch could pass while one of its rows fails. */
    private final List<Mixed> unprovenChecks;

    private TensorFlowBatchAnalysis(
            Library library,
            List<NodeDef> nodes,
            Map<Endpoint, AbstractValue> feeds,
            int depth,
            List<Mixed> unprovenChecks) {
        require(depth < MAX_DEPTH);
        this.library = library;
        nodes.forEach(node -> this.nodes.put(node.getName(), node));
        this.feeds = feeds;
        this.depth = depth;
        this.unprovenChecks = unprovenChecks;
    }

    /** Returns one value for each of {@code fetches}. */
    public static List<AbstractValue> run(GraphDef graph, Map<Endpoint, AbstractValue> feeds, List<String> fetches) {
        List<Mixed> unprovenChecks = new ArrayList<>();
        List<AbstractValue> values = new TensorFlowBatchAnalysis(
                        new Library(graph), graph.getNodeList(), feeds, 0, unprovenChecks)
                .evaluate(fetches, List.of());
        return unprovenChecks.isEmpty() ? values : Collections.nCopies(values.size(), unprovenChecks.getFirst());
    }

    private List<AbstractValue> evaluate(List<String> fetches, Collection<String> targets) {
        List<String> roots = new ArrayList<>(fetches);
        roots.addAll(targets);
        for (String name : Order.of(
                findProducers(roots), node -> findProducers(getNode(node).getInputList()))) {
            outputs.put(name, evaluate(getNode(name)));
        }
        return lookUp(fetches);
    }

    private List<AbstractValue> evaluate(NodeDef node) {
        List<AbstractValue> inputs = lookUp(node.getInputList());
        OpDef definition = library.opDef(node.getOp());
        Map<String, AttrValue> attributes = Library.withDefaults(definition, node.getAttrMap());
        int outputCount =
                Library.types(definition.getOutputArgList(), attributes).size();
        NodeOperands operands = new NodeOperands(inputs, attributes, outputCount);
        return FlowRules.applyRule(node.getOp(), inputs, outputCount, () -> switch (node.getOp()) {
            case "PartitionedCall", "StatefulPartitionedCall" -> call(operands, "f", inputs);
            case "If", "StatelessIf" -> runBranches(operands, inputs.getFirst(), inputs.subList(1, inputs.size()));
            case "While", "StatelessWhile" -> runLoop(operands, inputs);
            case "Assert" -> {
                if (!FlowRules.holdsForEachRow(inputs.getFirst(), true)) {
                    unprovenChecks.add(inputs.getFirst() instanceof Mixed mixed ? mixed : new Mixed("Assert"));
                }
                yield List.of();
            }
            default ->
                library.function(node.getOp()) != null
                        ? call(node.getOp(), inputs)
                        : RULES.apply(node.getOp(), operands);
        });
    }

    private List<AbstractValue> runBranches(NodeOperands node, AbstractValue condition, List<AbstractValue> inputs) {
        if (condition instanceof Count count && !count.perRow()) {
            return call(node, count.value() != 0 ? "then_branch" : "else_branch", inputs);
        }
        if (FlowRules.isShared(condition)) {
            return FlowRules.merge("If", call(node, "then_branch", inputs), call(node, "else_branch", inputs));
        }
        // tf.debugging's assertions: a branch on the condition, which the other branch asserts.
        FunctionDef otherwise =
                library.function(node.getAttribute("else_branch").getFunc().getName());
        if (otherwise != null
                && otherwise.getNodeDefList().stream()
                        .anyMatch(inner -> inner.getOp().equals("Assert"))) {
            if (condition.equals(new RowCondition(true)) && assertsArgument(otherwise, inputs.indexOf(condition))) {
                return call(node, "then_branch", inputs);
            }
            unprovenChecks.add(condition instanceof Mixed mixed ? mixed : new Mixed("Assert"));
        }
        throw new UnprovenException();
    }

    private static boolean assertsArgument(FunctionDef function, int index) {
        return index >= 0
                && function.getNodeDefList().stream()
                        .anyMatch(node -> node.getOp().equals("Assert")
                                && node.getInput(0)
                                        .equals(function.getSignature()
                                                .getInputArg(index)
                                                .getName()));
    }

    private List<AbstractValue> runLoop(NodeOperands node, List<AbstractValue> inputs) {
        List<AbstractValue> values = FlowRules.findFixedPoint("While", inputs, current -> call(node, "body", current));
        require(FlowRules.isShared(call(node, "cond", values).getFirst()));
        return values;
    }

    private List<AbstractValue> call(NodeOperands node, String attribute, List<AbstractValue> arguments) {
        return call(node.getAttribute(attribute).getFunc().getName(), arguments);
    }

    private List<AbstractValue> call(String name, List<AbstractValue> arguments) {
        FunctionDef function = library.function(name);
        if (function == null || function.getSignature().getAttrCount() > 0) {
            throw new UnprovenException();
        }
        OpDef signature = function.getSignature();
        Map<Endpoint, AbstractValue> bound = new HashMap<>();
        for (int i = 0; i < arguments.size(); i++) {
            bound.put(Endpoint.parse(signature.getInputArg(i).getName()), arguments.get(i));
        }
        List<String> results = signature.getOutputArgList().stream()
                .map(result -> function.getRetOrDefault(result.getName(), ""))
                .toList();
        return new TensorFlowBatchAnalysis(library, function.getNodeDefList(), bound, depth + 1, unprovenChecks)
                .evaluate(results, function.getControlRetMap().values());
    }

    private List<String> findProducers(Collection<String> references) {
        return references.stream()
                .map(Endpoint::parse)
                .filter(end -> !feeds.containsKey(end) && nodes.containsKey(end.node()))
                .map(Endpoint::node)
                .toList();
    }

    private NodeDef getNode(String name) {
        return nodes.getOrDefault(name, NodeDef.getDefaultInstance());
    }

    private List<AbstractValue> lookUp(List<String> references) {
        return references.stream()
                .map(Endpoint::parse)
                .filter(end -> !end.isControl())
                .map(this::lookUp)
                .toList();
    }

    private AbstractValue lookUp(Endpoint end) {
        if (feeds.get(end) instanceof AbstractValue fed) {
            return fed;
        }
        List<AbstractValue> values = outputs.get(end.node());
        if (values == null) {
            return new Mixed("a cycle through " + end.node());
        }
        NodeDef node = getNode(end.node());
        OpDef definition = library.opDef(node.getOp());
        List<OpDef.ArgDef> earlier = definition.getOutputArgList().stream()
                .takeWhile(argument ->
                        !end.argument().isEmpty() && !argument.getName().equals(end.argument()))
                .toList();
        return values.get(end.index()
                + (earlier.isEmpty()
                        ? 0
                        : Library.types(earlier, Library.withDefaults(definition, node.getAttrMap()))
                                .size()));
    }
}
