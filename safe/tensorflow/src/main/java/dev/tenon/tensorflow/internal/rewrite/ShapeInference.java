package dev.tenon.tensorflow.internal.rewrite;

import static dev.tenon.raw.tensorflow.AttributeApi.TF_SetAttrValueProto;
import static dev.tenon.raw.tensorflow.GraphApi.TF_AddInput;
import static dev.tenon.raw.tensorflow.GraphApi.TF_AddInputList;
import static dev.tenon.raw.tensorflow.GraphApi.TF_FinishOperation;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewOperation;

import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Operation;
import dev.tenon.raw.tensorflow.TF_OperationDescription;
import dev.tenon.raw.tensorflow.TF_Output;
import dev.tenon.tensorflow.internal.NativeGraph;
import dev.tenon.tensorflow.internal.OpArguments;
import dev.tenon.tensorflow.internal.Statuses;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.flat.Node;
import dev.tenon.tensorflow.internal.flat.NotApplicable;
import dev.tenon.tensorflow.internal.flat.Shape;
import dev.tenon.tensorflow.internal.flat.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.OpDef;

/**
 * Derives every shape from those of the inputs, which each call checks, and from the ops, which enforce their own
 * rules. It adds the nodes to a scratch graph one by one, so that TensorFlow's shape functions can build on what {@link
 * SymbolicShapes} proves.
 */
final class ShapeInference {
    /** Shape functions read only small constants. */
    private static final long MAX_CONSTANT_ELEMENTS = 256;

    private record Output(TF_Operation operation, int index) {}

    private final Library library;
    private final NativeGraph graph;
    private final SymbolicShapes symbols = new SymbolicShapes();
    private final Map<Value, Output> outputs = new HashMap<>();
    private int operationCount;

    private ShapeInference(Library library, NativeGraph graph) {
        this.library = library;
        this.graph = graph;
    }

    /** Records the shapes in the graph's values. Throws {@link NotApplicable} if TensorFlow refuses a node. */
    static void annotate(FlatGraph flat, Library library) {
        try (NativeGraph scratch = NativeGraph.empty()) {
            flat.nodes().forEach(new ShapeInference(library, scratch)::add);
        } catch (TenonException e) {
            throw new NotApplicable("TensorFlow refuses one of its nodes: " + e.getMessage());
        }
    }

    private void add(Node node) {
        TF_Operation operation = isOpaque(node) ? null : addOperation(node);
        for (int i = 0; i < node.types().size(); i++) {
            Value value = node.output(i);
            Output output = operation == null ? new Output(addPlaceholder(value), 0) : new Output(operation, i);
            outputs.put(value, output);
            if (operation != null && node.leaf() == null) {
                Shape inferred = Shape.orUnknown(graph.shape(operation, i));
                value.shaped(inferred);
                if (node.op().equals("LookupTableFindV2") && value.input(0).is("HashTableV2")) {
                    value.shaped(value.input(1).shape());
                }
                value.shaped(symbols.inferShape(value));
                if (!value.shape().equals(inferred)) {
                    graph.setShape(operation, i, value.shape().dims());
                }
            }
        }
    }

    /** A loop, branch or call reports the shapes that the file records for it, which nothing enforces. */
    private boolean isOpaque(Node node) {
        return (node.leaf() instanceof Leaf.Small(Tensor tensor) && tensor.size() > MAX_CONSTANT_ELEMENTS)
                || library.function(node.op()) != null
                || node.attrs().values().stream()
                        .anyMatch(attr -> attr.hasFunc() || attr.getList().getFuncCount() > 0);
    }

    private TF_Operation addPlaceholder(Value value) {
        return addOperation(
                "Placeholder", Map.of("dtype", Attrs.of(value.dtype()), "shape", Attrs.of(value.shape())), _ -> {});
    }

    private TF_Operation addOperation(Node node) {
        Map<String, AttrValue> attrs = new HashMap<>(node.attrs());
        if (node.leaf() instanceof Leaf.Small(Tensor tensor)) {
            attrs.put("value", Attrs.of(tensor));
        }
        List<OpDef.ArgDef> arguments = library.opDef(node.op()).getInputArgList();
        int[] counts;
        try {
            counts = arguments.stream()
                    .mapToInt(argument -> OpArguments.types(argument, attrs::get).length)
                    .toArray();
        } catch (IllegalArgumentException e) {
            throw new NotApplicable("node " + node.name() + " is invalid: " + e.getMessage());
        }
        if (IntStream.of(counts).sum() != node.inputs().size()) {
            throw new NotApplicable("node " + node.name() + " has the wrong number of inputs");
        }
        return addOperation(node.op(), attrs, description -> {
            int start = 0;
            for (int i = 0; i < counts.length; i++) {
                addInput(
                        description,
                        node.inputs().subList(start, start + counts[i]),
                        OpArguments.isList(arguments.get(i)));
                start += counts[i];
            }
        });
    }

    private void addInput(TF_OperationDescription description, List<Value> values, boolean isList) {
        try (TF_Output array = new TF_Output(Math.max(1, values.size()))) {
            for (int i = 0; i < values.size(); i++) {
                Output output = Objects.requireNonNull(outputs.get(values.get(i)));
                array.position(i).oper(output.operation()).index(output.index());
            }
            if (isList) {
                TF_AddInputList(description, array.position(0), values.size());
            } else {
                TF_AddInput(description, array);
            }
        }
    }

    /** An attribute that TensorFlow can't parse is left out, and finishing the operation reports that. */
    private TF_Operation addOperation(
            String op, Map<String, AttrValue> attrs, Consumer<TF_OperationDescription> addInputs) {
        return Statuses.call(status -> {
            TF_OperationDescription description = TF_NewOperation(graph.handle(), op, "n" + operationCount++);
            attrs.forEach((name, value) -> {
                byte[] bytes = value.toByteArray();
                TF_SetAttrValueProto(description, name, bytes, bytes.length, status);
            });
            addInputs.accept(description);
            return TF_FinishOperation(description, status);
        });
    }
}
