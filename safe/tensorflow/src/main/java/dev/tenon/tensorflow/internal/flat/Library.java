package dev.tenon.tensorflow.internal.flat;

import dev.tenon.tensorflow.internal.OpArguments;
import dev.tenon.tensorflow.internal.OpDefs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.FunctionDefLibrary;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NameAttrList;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;
import org.tensorflow.proto.VersionDef;

/** The ops that a graph can use: its own functions, and the runtime's. */
public final class Library {
    private final Map<String, FunctionDef> functions = new HashMap<>();
    private final VersionDef versions;

    public Library(GraphDef graph) {
        graph.getLibrary()
                .getFunctionList()
                .forEach(f -> functions.put(f.getSignature().getName(), f));
        versions = graph.getVersions();
    }

    public @Nullable FunctionDef function(String name) {
        return functions.get(name);
    }

    public @Nullable OpDef find(String op) {
        FunctionDef function = functions.get(op);
        return function != null ? function.getSignature() : OpDefs.find(op);
    }

    public OpDef opDef(String op) {
        return Objects.requireNonNull(find(op), op);
    }

    /** The functions that these nodes call, at any depth. */
    public List<FunctionDef> calledBy(Collection<NodeDef> nodes) {
        return calledBy(nodes, _ -> true);
    }

    /** The functions that are called through nodes that pass {@code isFollowed}, each after those that it calls. */
    public List<FunctionDef> calledBy(Collection<NodeDef> nodes, Predicate<NodeDef> isFollowed) {
        if (functions.isEmpty()) {
            return List.of();
        }
        Function<Collection<NodeDef>, Collection<String>> followed =
                body -> callees(body.stream().filter(isFollowed).toList());
        return Order.of(
                        followed.apply(nodes),
                        name -> followed.apply(functions
                                .getOrDefault(name, FunctionDef.getDefaultInstance())
                                .getNodeDefList()))
                .stream()
                .map(functions::get)
                .toList();
    }

    /** The functions that a node calls itself. */
    public List<FunctionDef> getCallees(NodeDef node) {
        return callees(List.of(node)).stream().map(functions::get).toList();
    }

    /** These nodes and those of the functions that they call. */
    public Stream<NodeDef> expand(Collection<NodeDef> nodes) {
        return Stream.concat(nodes.stream(), calledBy(nodes).stream().flatMap(f -> f.getNodeDefList().stream()));
    }

    /** A graph of these nodes, with just the functions that they need. */
    public GraphDef graphOf(Collection<NodeDef> nodes) {
        return GraphDef.newBuilder()
                .addAllNode(nodes)
                .setVersions(versions)
                .setLibrary(FunctionDefLibrary.newBuilder().addAllFunction(calledBy(nodes)))
                .build();
    }

    /** Whether the node is, or calls, something that XLA must compile as a whole. */
    public boolean isCompiled(NodeDef node) {
        return mustCompile(node.getAttrMap())
                || callees(List.of(node)).stream().map(functions::get).anyMatch(f -> mustCompile(f.getAttrMap()));
    }

    private static boolean mustCompile(Map<String, AttrValue> attrs) {
        return Stream.of("_XlaMustCompile", "_XlaCompile")
                .map(attrs::get)
                .anyMatch(attr -> attr != null && attr.getB());
    }

    private List<String> callees(Collection<NodeDef> nodes) {
        List<String> names = new ArrayList<>();
        for (NodeDef node : nodes) {
            names.add(node.getOp());
            addNames(node.getAttrMap(), names);
        }
        names.removeIf(name -> !functions.containsKey(name));
        return names;
    }

    private static void addNames(Map<String, AttrValue> attrs, List<String> names) {
        for (AttrValue attr : attrs.values()) {
            for (NameAttrList function :
                    attr.hasFunc() ? List.of(attr.getFunc()) : attr.getList().getFuncList()) {
                names.add(function.getName());
                addNames(function.getAttrMap(), names);
            }
        }
    }

    /** The given attributes and the defaults of the rest, which a saved graph leaves out. */
    public static Map<String, AttrValue> withDefaults(OpDef op, Map<String, AttrValue> given) {
        Map<String, AttrValue> attrs = new HashMap<>(given);
        for (OpDef.AttrDef attr : op.getAttrList()) {
            if (attr.hasDefaultValue()) {
                attrs.putIfAbsent(attr.getName(), attr.getDefaultValue());
            }
        }
        return attrs;
    }

    /** The type of each tensor that these arguments stand for. */
    public static List<DataType> types(List<OpDef.ArgDef> arguments, Map<String, AttrValue> attrs) {
        return Arrays.stream(OpArguments.types(arguments, attrs::get))
                .mapToObj(type -> Objects.requireNonNullElse(DataType.forNumber(type), DataType.DT_INVALID))
                .toList();
    }
}
