package dev.tenon.tensorflow.internal.model;

import dev.tenon.tensorflow.internal.OpNames;
import dev.tenon.tensorflow.internal.flat.Library;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/**
 * What an entry does with the model's state. It errs on the safe side: a stateful op that isn't known to be harmless
 * counts as writing every resource that can reach it.
 *
 * @param resources its variables and tables
 * @param touched the keys of those, and of any that its functions make
 * @param writer an op through which it may change the model
 * @param written the keys of the resources that it may change
 * @param writesVariables whether it may change a variable or a table, and so must run alone
 * @param hasOtherState whether it changes anything else, such as a queue or a seeded generator
 * @param mayBlock whether it may wait for another call, as on an empty queue
 * @param obstacle any other reason why it can't leave the session that the model was restored in
 */
record StateUse(
        List<NodeDef> resources,
        Set<String> touched,
        @Nullable String writer,
        Set<String> written,
        boolean writesVariables,
        boolean hasOtherState,
        boolean mayBlock,
        @Nullable String obstacle) {

    private static final Set<String> VARIABLES = Set.of("VarHandleOp", "VariableV2", "Variable");
    private static final Set<String> TABLES =
            Set.of("HashTableV2", "MutableHashTableV2", "MutableHashTableOfTensorsV2");
    /** These change nothing but the variable or table that they are given. */
    private static final Pattern RESOURCE_UPDATE = Pattern.compile(
            "Assign(Add|Sub)?VariableOp|Resource(Scatter|Apply|SparseApply|StridedSliceAssign|CountUpTo).*|LookupTable(Insert|Remove|Import)V2");

    private static final Pattern BLOCKING = Pattern.compile("Queue(En|De)queue|Barrier|Unstage|Peek|Accumulator");

    /** They read state or call functions, or their effects end with the call. */
    private static final Set<String> HARMLESS = OpNames.of("""
            ReadVariableOp ResourceGather ResourceGatherNd VariableShape VarIsInitializedOp
            LookupTableFindV2 LookupTableSizeV2 LookupTableExportV2 StatefulPartitionedCall If While Case
            Assert CheckNumerics CheckNumericsV2 Print PrintV2 Timestamp
            """);
    /** Harmless too, but a flat graph can't hold them: old tables, TF1 control flow, and a call's own input pipeline. */
    private static final Set<String> AS_SAVED = OpNames.of("""
            HashTable LookupTableFind LookupTableSize MutableDenseHashTableV2 IsVariableInitialized
            Switch RefSwitch Merge RefMerge Enter RefEnter ReadFile BatchFunction
            TensorDataset TensorSliceDataset RangeDataset ReduceDataset DatasetToSingleElement
            AnonymousIteratorV2 AnonymousIteratorV3 MakeIterator IteratorGetNext IteratorGetNextAsOptional DeleteIterator
            """);

    static StateUse of(GraphIndex graph, Entry entry) {
        Library library = graph.library();
        List<NodeDef> top = graph.needed(entry.roots(), entry.feeds());
        List<NodeDef> all = library.expand(top).toList();
        // An optional input may be left out, and then what computes its default runs too.
        List<NodeDef> withDefaults = graph.needed(entry.roots(), entry.requiredFeeds());
        List<NodeDef> reachable = library.expand(withDefaults).toList();
        List<String> writers = reachable.stream()
                .filter(node -> writes(node, library))
                .map(NodeDef::getOp)
                .toList();
        List<NodeDef> owners =
                withDefaults.stream().filter(StateUse::ownsResource).toList();
        List<NodeDef> ownersInFunctions = reachable.stream()
                .skip(withDefaults.size())
                .filter(StateUse::ownsResource)
                .toList();
        List<NodeDef> written = writers.isEmpty()
                ? List.of()
                : Stream.concat(
                                owners.stream().filter(new ResourceWrites(library, withDefaults)::mayWrite),
                                ownersInFunctions.stream())
                        .toList();
        return new StateUse(
                top.stream().filter(StateUse::isResource).toList(),
                Stream.concat(owners.stream(), ownersInFunctions.stream())
                        .map(StateUse::key)
                        .collect(Collectors.toSet()),
                writers.isEmpty() ? null : writers.getFirst(),
                written.stream().map(StateUse::key).collect(Collectors.toSet()),
                written.stream()
                        .anyMatch(node -> isVariable(node) || node.getOp().contains("HashTable")),
                !ownersInFunctions.isEmpty() || !writers.stream().allMatch(RESOURCE_UPDATE.asMatchPredicate()),
                writers.stream().anyMatch(BLOCKING.asPredicate()),
                obstacle(entry, all, all.subList(top.size(), all.size())));
    }

    /** Whether the node is a variable, a table, a queue or the like. */
    static boolean ownsResource(NodeDef node) {
        boolean isNamed = node.containsAttr("shared_name")
                || isResource(node)
                || node.getOp().contains("HashTable");
        // Each run of these has an array of its own.
        return isNamed && !node.getOp().startsWith("TensorArray");
    }

    /** Whether the node is a TF1 variable, which ops change through a reference. */
    static boolean isReferenceVariable(NodeDef node) {
        return isVariable(node) && !node.getOp().equals("VarHandleOp");
    }

    static boolean isVariable(NodeDef node) {
        return VARIABLES.contains(node.getOp());
    }

    static boolean isResource(NodeDef node) {
        return isVariable(node) || TABLES.contains(node.getOp());
    }

    /** Nodes with the same key hold the same resource. */
    static String key(NodeDef node) {
        String shared = attr(node, "shared_name").getS().toStringUtf8();
        return shared.isEmpty() ? node.getName() : shared;
    }

    private static boolean writes(NodeDef node, Library library) {
        String name = node.getOp();
        if (isResource(node)
                || HARMLESS.contains(name)
                || AS_SAVED.contains(name)
                || Preparation.isAdded(node)
                || name.startsWith("TensorArray")
                || library.function(name) != null) {
            return false;
        }
        OpDef op = library.opDef(name);
        if (op.getAttrList().stream().anyMatch(attr -> attr.getName().equals("seed2"))
                && !name.contains("Queue")
                && !name.contains("Dataset")) {
            // A seeded generator gives a fixed sequence, which each call moves along.
            return (attr(node, "seed").getI() | attr(node, "seed2").getI()) != 0;
        }
        return op.getIsStateful() || op.getInputArgList().stream().anyMatch(OpDef.ArgDef::getIsRef);
    }

    private static @Nullable String obstacle(Entry entry, List<NodeDef> all, List<NodeDef> inFunctions) {
        if (!entry.targets().isEmpty() || entry.outputs().isEmpty()) {
            return "it is run for its effects";
        }
        if (entry.inputs().stream().anyMatch(input -> input.spec().optional() && input.fallback() == null)) {
            return "it has a placeholder with a default";
        }
        if (Stream.concat(entry.inputs().stream(), entry.outputs().stream())
                .anyMatch(port -> port.spec().dtype() == null)) {
            return "it takes or gives something other than tensors";
        }
        if (inFunctions.stream().anyMatch(StateUse::isResource)) {
            return "its functions make variables or tables";
        }
        return all.stream()
                .map(NodeDef::getOp)
                .filter(AS_SAVED::contains)
                .findFirst()
                .map(op -> "it uses " + op)
                .orElse(null);
    }

    private static AttrValue attr(NodeDef node, String name) {
        return node.getAttrOrDefault(name, AttrValue.getDefaultInstance());
    }
}
