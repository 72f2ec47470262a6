package dev.tenon.tensorflow.internal.check;

import dev.tenon.TensorSpec;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.flat.Library;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/** Adds each kind of check to a graph and to its functions, apart from those that XLA compiles and checks itself. */
public final class GraphChecks {
    private final Library library;

    /** For each function, what its callers pass for each argument. */
    private final Map<String, Map<String, Exposure>> arguments = new HashMap<>();

    private GraphChecks(Library library) {
        this.library = library;
    }

    /** @param inputs each tensor that a caller may feed, with what it takes */
    public static GraphDef addTo(GraphDef graph, List<Map.Entry<String, TensorSpec>> inputs) {
        Library library = new Library(graph);
        List<NodeDef> all = library.expand(graph.getNodeList()).toList();
        if (all.stream()
                .map(NodeDef::getOp)
                .distinct()
                .noneMatch(op -> KernelCheck.concerns(op) || InstanceNormCheck.concerns(op))) {
            return graph;
        }
        GraphChecks checks = new GraphChecks(library);
        Map<String, Exposure> fed = new HashMap<>();
        inputs.forEach(input ->
                fed.merge(Endpoint.parse(input.getKey()).node(), Exposure.ofInput(input.getValue()), Exposure::merge));
        GraphDef.Builder checked =
                graph.toBuilder().clearNode().addAllNode(checks.check(graph.getNodeList(), false, fed));

        Set<FunctionDef> compiled = Collections.newSetFromMap(new IdentityHashMap<>());
        compiled.addAll(
                library.calledBy(all.stream().filter(library::isCompiled).toList()));
        Map<String, List<NodeDef>> bodies = new HashMap<>();
        // Callers first.
        for (FunctionDef function : library.calledBy(graph.getNodeList()).reversed()) {
            String name = function.getSignature().getName();
            if (!compiled.contains(function)) {
                bodies.put(
                        name,
                        checks.check(function.getNodeDefList(), true, checks.arguments.getOrDefault(name, Map.of())));
            }
        }
        for (FunctionDef.Builder function : checked.getLibraryBuilder().getFunctionBuilderList()) {
            List<NodeDef> body = bodies.get(function.getSignature().getName());
            if (body != null) {
                function.clearNodeDef().addAllNodeDef(body);
            }
        }
        return checked.build();
    }

    /** Whether a node belongs to one of these checks. */
    public static boolean added(NodeDef node) {
        return node.getName().contains(Body.MARK);
    }

    private List<NodeDef> check(List<NodeDef> nodes, boolean isFunction, Map<String, Exposure> given) {
        ExposureAnalysis analysis = new ExposureAnalysis(nodes, given);
        for (NodeDef node : nodes) {
            library.getCallees(node).forEach(callee -> recordArguments(callee, node, analysis));
        }
        Body body = new Body(nodes, isFunction);
        KernelCheck.addTo(body, analysis);
        InstanceNormCheck.addTo(body);
        return body.nodes();
    }

    private void recordArguments(FunctionDef callee, NodeDef call, ExposureAnalysis analysis) {
        OpDef signature = callee.getSignature();
        Map<String, Exposure> passed = arguments.computeIfAbsent(signature.getName(), _ -> new HashMap<>());
        for (int i = 0; i < signature.getInputArgCount(); i++) {
            Exposure recorded =
                    Exposure.ofRecordedShapes(callee.getArgAttrOrDefault(i, FunctionDef.ArgAttrs.getDefaultInstance())
                            .getAttrMap());
            passed.merge(
                    signature.getInputArg(i).getName(),
                    analysis.ofArgument(call, i).merge(recorded),
                    Exposure::merge);
        }
    }
}
