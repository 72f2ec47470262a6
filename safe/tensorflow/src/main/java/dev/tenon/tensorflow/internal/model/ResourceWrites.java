package dev.tenon.tensorflow.internal.model;

import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.OpNames;
import dev.tenon.tensorflow.internal.flat.Library;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.NameAttrList;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/**
 * Follows the handle of a variable or table through a graph and its functions, to prove that nothing writes it. An op
 * that is not listed here may write what it is given.
 */
final class ResourceWrites {
    private static final Set<String> READERS = OpNames.of("""
            ReadVariableOp ResourceGather ResourceGatherNd VariableShape VarIsInitializedOp LookupTableFindV2
            LookupTableSizeV2 LookupTableExportV2 LookupTableFind LookupTableSize LookupTableExport
            """);

    /** Input {@code index} of a node. */
    private record Use(NodeDef node, int index) {}

    /** What a body does with a handle; {@code aliases} are the tensors that hold it. */
    private record Flow(boolean writes, Set<Endpoint> aliases) {
        static final Flow WRITES = new Flow(true, Set.of());
    }

    private final Library library;
    private final Map<Endpoint, List<Use>> uses = new HashMap<>();
    private final Map<Endpoint, Flow> flows = new HashMap<>();
    private final Map<String, ResourceWrites> functions;

    ResourceWrites(Library library, List<NodeDef> nodes) {
        this(library, nodes, new HashMap<>());
    }

    private ResourceWrites(Library library, List<NodeDef> nodes, Map<String, ResourceWrites> functions) {
        this.library = library;
        this.functions = functions;
        for (NodeDef node : nodes) {
            for (int i = 0; i < node.getInputCount(); i++) {
                uses.computeIfAbsent(parse(node.getInput(i)), _ -> new ArrayList<>())
                        .add(new Use(node, i));
            }
        }
    }

    boolean mayWrite(NodeDef resource) {
        Endpoint handle = parse(resource.getName());
        if (StateUse.isReferenceVariable(resource)) {
            // An op that takes no reference gets only the value.
            return uses.getOrDefault(handle, List.of()).stream()
                    .flatMap(use -> library.opDef(use.node().getOp()).getInputArgList().stream())
                    .anyMatch(OpDef.ArgDef::getIsRef);
        }
        return follow(handle).writes();
    }

    /** Every op through which a handle is followed has one output argument, so its name is left out. */
    private static Endpoint parse(String reference) {
        Endpoint end = Endpoint.parse(reference);
        return new Endpoint(end.node(), "", end.index());
    }

    private Flow follow(Endpoint handle) {
        // A recursive function finds this entry while it is being analyzed.
        Flow known = flows.putIfAbsent(handle, Flow.WRITES);
        if (known != null) {
            return known;
        }
        Set<Endpoint> aliases = new HashSet<>(Set.of(handle));
        Deque<Endpoint> pending = new ArrayDeque<>(aliases);
        while (!pending.isEmpty()) {
            for (Use use : uses.getOrDefault(pending.pop(), List.of())) {
                Set<Integer> outputs = findAliasOutputs(use);
                if (outputs == null) {
                    return Flow.WRITES;
                }
                outputs.stream()
                        .map(index -> new Endpoint(use.node().getName(), "", index))
                        .filter(aliases::add)
                        .forEach(pending::push);
            }
        }
        Flow flow = new Flow(false, aliases);
        flows.put(handle, flow);
        return flow;
    }

    /** The node's outputs that pass the handle on, or null if the node may write it. */
    private @Nullable Set<Integer> findAliasOutputs(Use use) {
        NodeDef node = use.node();
        return switch (node.getOp()) {
            case "Identity", "IdentityN", "Enter" -> Set.of(use.index());
            case "Switch" -> Set.of(0, 1);
            case "PartitionedCall", "StatefulPartitionedCall" -> followCalls(getFunctionNames(node), use.index());
            case "If", "StatelessIf", "Case", "StatelessCase" -> followCalls(getFunctionNames(node), use.index() - 1);
            case "While", "StatelessWhile" -> {
                Set<Integer> results = followCalls(getFunctionNames(node), use.index());
                yield results != null && Set.of(use.index()).containsAll(results) ? Set.of(use.index()) : null;
            }
            default -> READERS.contains(node.getOp()) ? Set.of() : followCalls(List.of(node.getOp()), use.index());
        };
    }

    private static List<String> getFunctionNames(NodeDef node) {
        return Stream.of("f", "then_branch", "else_branch", "branches", "cond", "body")
                .filter(node::containsAttr)
                .map(node::getAttrOrThrow)
                .flatMap(attr -> attr.hasFunc() ? Stream.of(attr.getFunc()) : attr.getList().getFuncList().stream())
                .map(NameAttrList::getName)
                .toList();
    }

    /** The results through which any of the functions returns an argument, or null if one may write it. */
    private @Nullable Set<Integer> followCalls(List<String> names, int argumentIndex) {
        Set<Integer> results = new HashSet<>();
        for (String name : names) {
            FunctionDef function = library.function(name);
            if (function == null
                    || argumentIndex < 0
                    || argumentIndex >= function.getSignature().getInputArgCount()) {
                return null;
            }
            OpDef signature = function.getSignature();
            Flow flow = functions
                    .computeIfAbsent(name, _ -> new ResourceWrites(library, function.getNodeDefList(), functions))
                    .follow(parse(signature.getInputArg(argumentIndex).getName()));
            if (flow.writes()) {
                return null;
            }
            for (int i = 0; i < signature.getOutputArgCount(); i++) {
                if (flow.aliases()
                        .contains(parse(function.getRetOrDefault(
                                signature.getOutputArg(i).getName(), "")))) {
                    results.add(i);
                }
            }
        }
        return results;
    }
}
