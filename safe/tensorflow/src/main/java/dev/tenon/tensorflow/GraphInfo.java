package dev.tenon.tensorflow;

import dev.tenon.ErrorCode;
import dev.tenon.Model;
import dev.tenon.ModelFormat;
import dev.tenon.TenonException;
import dev.tenon.support.Checks;
import dev.tenon.support.Names;
import dev.tenon.support.Text;
import dev.tenon.tensorflow.internal.Protos;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import dev.tenon.tensorflow.internal.model.GraphFile;
import dev.tenon.tensorflow.internal.model.TensorFlowModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.GraphDef;

/**
 * A graph's operations, edges and functions. An immutable value with no native state: it outlives the model that it
 * came from. Every look-up takes constant time, and an unknown name is an {@link IllegalArgumentException}.
 */
public final class GraphInfo {
    private final List<Operation> operations;
    private final List<FunctionInfo> functions;
    private final Map<String, Operation> operationsByName = new LinkedHashMap<>();
    private final Map<String, FunctionInfo> functionsByName = new LinkedHashMap<>();
    private final Map<OutputTensor, List<InputTensor>> consumers = new HashMap<>();
    private final List<Edge> edges;

    /** Throws {@link IllegalArgumentException} if a name is used twice or an edge leads nowhere. */
    GraphInfo(List<Operation> operations, List<FunctionInfo> functions) {
        this.operations = List.copyOf(operations);
        this.functions = List.copyOf(functions);
        functions.forEach(function -> functionsByName.put(function.name(), function));
        for (Operation operation : operations) {
            if (operationsByName.put(operation.name(), operation) != null) {
                throw new IllegalArgumentException("two operations are named " + Names.quote(operation.name()));
            }
        }
        List<Edge> found = new ArrayList<>();
        for (Operation operation : operations) {
            operation.controlInputs().forEach(this::operation);
            for (int i = 0; i < operation.sources().size(); i++) {
                Edge edge = new Edge(existing(operation.sources().get(i)), operation.input(i));
                found.add(edge);
                consumers
                        .computeIfAbsent(edge.source(), source -> new ArrayList<>(1))
                        .add(edge.target());
            }
        }
        consumers.replaceAll((source, targets) -> List.copyOf(targets));
        this.edges = List.copyOf(found);
    }

    /** The graph of a TensorFlow model, as it was saved and not as it was rewritten to run. */
    public static @NotNull GraphInfo of(@NotNull Model model) {
        return Checks.requireNonNull(model, "model").applyToBackend(loaded -> {
            if (loaded instanceof TensorFlowModel tensorFlow) {
                return describe(model.toString(), tensorFlow::savedGraph);
            }
            boolean isIsolated = model.format() == ModelFormat.SAVED_MODEL || model.format() == ModelFormat.GRAPH_DEF;
            throw new IllegalArgumentException(model
                    + (isIsolated
                            ? " runs in a worker process; load it without process isolation to inspect its graph"
                            : " is not a TensorFlow model"));
        });
    }

    /** The graph in a GraphDef file, binary or text. For a SavedModel, use {@link #of}. */
    public static @NotNull GraphInfo read(@NotNull Path file) {
        String source = Text.printable(Checks.requireNonNull(file, "file").toString());
        if (Files.isDirectory(file) || file.endsWith("saved_model.pb")) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_FORMAT,
                    source + " is not a GraphDef file. For a SavedModel, use GraphInfo.of(Model.load(path))");
        }
        TensorFlowRuntime.ensureLoaded();
        try (GraphFile content = GraphFile.read(file)) {
            return describe(source, content::graphDef);
        }
    }

    /** The graph in a serialized GraphDef. */
    public static @NotNull GraphInfo parse(byte @NotNull [] graphDef) {
        Checks.requireNonNull(graphDef, "graphDef");
        return describe("The graph", () -> Protos.parse(GraphDef.parser(), graphDef, "GraphDef"));
    }

    private static GraphInfo describe(String source, Supplier<GraphDef> graph) {
        try {
            return GraphReader.read(graph.get());
        } catch (IllegalArgumentException e) {
            throw new TenonException(ErrorCode.CORRUPT_FILE, source + " is corrupt: " + e.getMessage(), e);
        } catch (TenonException e) {
            throw TenonException.addContext(source, e);
        }
    }

    /** The operations, in the order in which they were saved. Those inside functions are not among them. */
    public @NotNull List<@NotNull Operation> operations() {
        return operations;
    }

    /** One operation. */
    public @NotNull Operation operation(@NotNull String name) {
        return lookUp(operationsByName, "operation", name);
    }

    /** The edges that carry tensors. Control edges are in {@link Operation#controlInputs}. */
    public @NotNull List<@NotNull Edge> edges() {
        return edges;
    }

    /** What feeds an input. */
    public @NotNull OutputTensor sourceOf(@NotNull InputTensor input) {
        Operation operation = operation(Checks.requireNonNull(input, "input").operation());
        return operation.sources().get(operation.input(input.index()).index());
    }

    /** The inputs that an output feeds, in the order of their operations. */
    public @NotNull List<@NotNull InputTensor> consumersOf(@NotNull OutputTensor output) {
        return consumers.getOrDefault(existing(Checks.requireNonNull(output, "output")), List.of());
    }

    /** The functions of the graph's library. A function's own body has none. */
    public @NotNull List<@NotNull FunctionInfo> functions() {
        return functions;
    }

    /** One function, by the name that an {@link AttrValue.FunctionValue} has. */
    public @NotNull FunctionInfo function(@NotNull String name) {
        return lookUp(functionsByName, "function", name);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GraphInfo that
                && operations.equals(that.operations)
                && functions.equals(that.functions);
    }

    @Override
    public int hashCode() {
        return operationsByName.keySet().hashCode();
    }

    @Override
    public @NotNull String toString() {
        return "GraphInfo[" + operations.size() + " operations, " + functions.size() + " functions]";
    }

    private OutputTensor existing(OutputTensor output) {
        return operation(output.operation()).output(output.index());
    }

    private static <T> T lookUp(Map<String, T> byName, String kind, String name) {
        T found = byName.get(Checks.requireNonNull(name, "name"));
        if (found == null) {
            throw new IllegalArgumentException("The graph has " + Names.unknown(kind, name, byName.keySet()));
        }
        return found;
    }
}
