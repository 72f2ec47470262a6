package dev.tenon.tensorflow.internal.flat;

import dev.tenon.tensorflow.internal.Endpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/**
 * Turns what a signature needs of a graph, or of one call of a function, into nodes. Calls are inlined and reads of
 * variables become constants. As nothing in the signature writes, only the control edges to real effects, such as
 * assertions, are kept.
 */
public final class Flattener {
    private static final int MAX_DEPTH = 100;
    private static final Set<String> CALLS = Set.of("PartitionedCall", "StatefulPartitionedCall");
    private static final Set<String> PASS_THROUGH =
            Set.of("Identity", "IdentityN", "StopGradient", "PreventGradient", "Snapshot", "PlaceholderWithDefault");

    /** What a NodeDef became, and what a control edge from it must wait for. */
    private record Built(List<Value> outputs, List<Node> effects) {}

    private final NodeFactory nodes;
    private final Map<String, NodeDef> defs = new HashMap<>();
    private final Map<Endpoint, Value> bound;
    private final List<Node> inherited;
    private final int depth;
    private final Map<String, Built> built = new HashMap<>();

    private Flattener(
            NodeFactory nodes, List<NodeDef> defs, Map<Endpoint, Value> bound, List<Node> inherited, int depth) {
        if (depth > MAX_DEPTH) {
            throw new NotApplicable("its functions are recursive");
        }
        this.nodes = nodes;
        defs.forEach(def -> this.defs.put(def.getName(), def));
        this.bound = bound;
        this.inherited = inherited;
        this.depth = depth;
    }

    /**
     * Flattens a signature.
     *
     * @param bound the values of the feeds, the variables and the tables
     */
    public static FlatGraph flatten(
            NodeFactory nodes, List<NodeDef> graph, Map<Endpoint, Value> bound, List<String> fetches) {
        Flattener flattener = new Flattener(nodes, graph, bound, List.of(), 0);
        try {
            flattener.buildFor(fetches);
        } catch (IllegalArgumentException e) {
            throw new NotApplicable("one of its nodes is invalid: " + e.getMessage());
        }
        return new FlatGraph(
                fetches.stream().map(Endpoint::parse).map(flattener::value).toList());
    }

    private void buildFor(Collection<String> references) {
        for (String name :
                Order.of(producers(references), node -> producers(def(node).getInputList()))) {
            built.put(name, build(def(name)));
        }
    }

    private List<String> producers(Collection<String> references) {
        return references.stream()
                .map(Endpoint::parse)
                .filter(end -> !bound.containsKey(end.isControl() ? new Endpoint(end.node(), "", 0) : end))
                .map(Endpoint::node)
                .toList();
    }

    private NodeDef def(String name) {
        NodeDef def = defs.get(name);
        if (def == null) {
            throw new NotApplicable("node " + name + " is missing");
        }
        return def;
    }

    private Value value(Endpoint end) {
        Value given = bound.get(end);
        if (given != null) {
            return given;
        }
        int index = end.index();
        if (!end.argument().isEmpty()) {
            NodeDef def = def(end.node());
            OpDef op = nodes.library().opDef(def.getOp());
            List<OpDef.ArgDef> before = op.getOutputArgList().stream()
                    .takeWhile(argument -> !argument.getName().equals(end.argument()))
                    .toList();
            index += before.isEmpty()
                    ? 0
                    : Library.types(before, Library.withDefaults(op, def.getAttrMap()))
                            .size();
        }
        Built producer = built.get(end.node());
        if (producer == null || index < 0 || index >= producer.outputs().size()) {
            throw new NotApplicable("node " + end.node() + " is on a cycle, or lacks an output");
        }
        return producer.outputs().get(index);
    }

    private List<Node> effects(String name) {
        Built producer = built.get(name);
        return producer == null ? List.of() : producer.effects();
    }

    private Built build(NodeDef def) {
        List<Value> inputs = new ArrayList<>();
        Set<Node> waitsFor = new LinkedHashSet<>(inherited);
        for (String reference : def.getInputList()) {
            Endpoint end = Endpoint.parse(reference);
            if (end.isControl()) {
                waitsFor.addAll(effects(end.node()));
            } else {
                inputs.add(value(end));
            }
        }
        return build(def, inputs, List.copyOf(waitsFor));
    }

    private Built build(NodeDef def, List<Value> inputs, List<Node> controls) {
        String op = def.getOp();
        if (op.equals("Placeholder") || op.equals("PlaceholderV2")) {
            throw new NotApplicable("it needs placeholder " + def.getName() + ", which is not one of its inputs");
        }
        if (op.equals("NoOp") || PASS_THROUGH.contains(op)) {
            return passOn(def.getName(), inputs, controls);
        }
        // Folding would give the same, in a session whose time grows with the square of its fetches.
        if (op.equals("Const")
                && inputs.isEmpty()
                && controls.isEmpty()
                && Weights.tryReadSmall(def) instanceof Leaf.Small small) {
            return new Built(List.of(nodes.constant(def.getName(), small)), controls);
        }
        FunctionDef callee = inlinable(def);
        if (callee != null) {
            return inline(def.getName(), callee, inputs, controls);
        }
        Value frozen = FrozenReads.of(def, inputs, nodes);
        if (frozen != null) {
            return passOn(def.getName(), List.of(frozen), controls);
        }
        Map<String, AttrValue> attrs = new HashMap<>(def.getAttrMap());
        // Nothing enforces recorded shapes at run time, so they prove nothing.
        attrs.remove("_output_shapes");
        attrs.remove("_class");
        Node node = nodes.node(def.getName(), op, inputs, controls, attrs);
        boolean harmless = node.isConstant() || NodeFactory.LOOKUPS.contains(op);
        return new Built(
                IntStream.range(0, node.types().size()).mapToObj(node::output).toList(),
                harmless ? controls : List.of(node));
    }

    private Built passOn(String name, List<Value> values, List<Node> controls) {
        if (controls.isEmpty()) {
            return new Built(values, controls);
        }
        List<Value> guarded = values.stream()
                .map(value -> nodes.node(
                                name, "Identity", List.of(value), controls, Map.of("T", Attrs.of(value.dtype())))
                        .output(0)
                        .shaped(value.shape()))
                .toList();
        return new Built(guarded, controls);
    }

    private @Nullable FunctionDef inlinable(NodeDef def) {
        String name = CALLS.contains(def.getOp())
                ? def.getAttrOrDefault("f", AttrValue.getDefaultInstance())
                        .getFunc()
                        .getName()
                : def.getOp();
        FunctionDef function = nodes.library().function(name);
        return function == null
                        || function.getSignature().getAttrCount() > 0
                        || nodes.library().isCompiled(def)
                ? null
                : function;
    }

    private Built inline(String name, FunctionDef function, List<Value> inputs, List<Node> controls) {
        OpDef signature = function.getSignature();
        if (signature.getInputArgCount() != inputs.size()) {
            throw new NotApplicable("call " + name + " doesn't fit its function");
        }
        Map<Endpoint, Value> arguments = new HashMap<>();
        for (int i = 0; i < inputs.size(); i++) {
            arguments.put(Endpoint.parse(signature.getInputArg(i).getName()), inputs.get(i));
        }
        List<String> results = signature.getOutputArgList().stream()
                .map(result -> function.getRetOrDefault(result.getName(), ""))
                .toList();
        List<String> mustRun =
                function.getControlRetMap().values().stream().sorted().toList();
        List<String> roots = new ArrayList<>(results);
        roots.addAll(mustRun);

        Flattener body = new Flattener(nodes, function.getNodeDefList(), arguments, controls, depth + 1);
        body.buildFor(roots);
        Set<Node> effects = new LinkedHashSet<>(controls);
        mustRun.forEach(node -> effects.addAll(body.effects(node)));
        return passOn(
                name, results.stream().map(Endpoint::parse).map(body::value).toList(), List.copyOf(effects));
    }
}
