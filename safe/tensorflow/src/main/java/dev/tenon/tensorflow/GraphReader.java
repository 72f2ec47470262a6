package dev.tenon.tensorflow;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.support.Names;
import dev.tenon.tensorflow.AttrValue.TypeValue;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.OpArguments;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.TensorFlowRuntime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.tensorflow.proto.FunctionDef;
import org.tensorflow.proto.GraphDef;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;

/** Turns a GraphDef into records. A malformed one is an {@link IllegalArgumentException}. */
final class GraphReader {
    private final Map<String, OpDef> signatures = new HashMap<>();
    private final Map<Integer, TypeValue> types = new HashMap<>();
    private final AttributeReader attributes;

    private GraphReader(AttributeReader attributes) {
        this.attributes = attributes;
    }

    static GraphInfo read(GraphDef graph) {
        TensorFlowRuntime.ensureLoaded();
        try (AttributeReader attributes = new AttributeReader()) {
            return new GraphReader(attributes).graph(graph);
        }
    }

    private GraphInfo graph(GraphDef graph) {
        List<FunctionDef> library = graph.getLibrary().getFunctionList();
        library.forEach(function -> signatures.put(function.getSignature().getName(), function.getSignature()));
        requireKnownOps(graph);
        List<Operation> operations = graph.getNodeList().stream()
                .map(node -> operation(node, GraphReader::graphSource))
                .toList();
        return new GraphInfo(operations, library.stream().map(this::function).toList());
    }

    /** Without its definition, a node's outputs can be neither counted nor told apart. */
    private void requireKnownOps(GraphDef graph) {
        Set<String> ops = new TreeSet<>();
        graph.getNodeList().forEach(node -> ops.add(node.getOp()));
        graph.getLibrary()
                .getFunctionList()
                .forEach(function -> function.getNodeDefList().forEach(node -> ops.add(node.getOp())));
        ops.removeIf(op -> signatures.containsKey(op) || OpDefs.find(op) != null);
        if (!ops.isEmpty()) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "these ops are not registered: " + Names.list(ops)
                            + ". Register them with CustomOp, or load the model with its op libraries");
        }
    }

    private FunctionInfo function(FunctionDef function) {
        OpDef signature = function.getSignature();
        Map<String, NodeDef> nodes = new HashMap<>();
        function.getNodeDefList().forEach(node -> nodes.put(node.getName(), node));
        Function<String, OutputTensor> sources = input -> functionSource(input, nodes);
        List<Operation> operations = new ArrayList<>();
        List<OutputTensor> arguments = new ArrayList<>();
        List<OutputTensor> results = new ArrayList<>();
        try {
            for (OpDef.ArgDef argument : signature.getInputArgList()) {
                operations.add(
                        operation(boundary("_Arg", argument, arguments.size()).build(), sources));
                arguments.add(new OutputTensor(argument.getName(), 0));
            }
            function.getNodeDefList().forEach(node -> operations.add(operation(node, sources)));
            for (OpDef.ArgDef result : signature.getOutputArgList()) {
                String source = function.getRetOrDefault(result.getName(), "");
                NodeDef.Builder node = boundary("_Retval", result, results.size());
                operations.add(operation(
                        node.setName(freeName(result, nodes)).addInput(source).build(), sources));
                results.add(sources.apply(source));
            }
            return new FunctionInfo(signature.getName(), arguments, results, new GraphInfo(operations, List.of()));
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext("function " + Names.quote(signature.getName()), e);
        }
    }

    /** The node that TensorFlow puts in a function's body for an argument or a result. */
    private static NodeDef.Builder boundary(String op, OpDef.ArgDef argument, int index) {
        org.tensorflow.proto.AttrValue.Builder type = org.tensorflow.proto.AttrValue.newBuilder();
        return NodeDef.newBuilder()
                .setName(argument.getName())
                .setOp(op)
                .putAttr(
                        "T",
                        argument.getTypeAttr().isEmpty()
                                ? type.setTypeValue(argument.getTypeValue()).build()
                                : type.setPlaceholder(argument.getTypeAttr()).build())
                .putAttr("index", type.clear().setI(index).build());
    }

    private static String freeName(OpDef.ArgDef result, Map<String, NodeDef> nodes) {
        String name = result.getName() + "_RetVal";
        return nodes.containsKey(name) ? name + "/result" : name;
    }

    private Operation operation(NodeDef node, Function<String, OutputTensor> sourceOf) {
        try {
            OpDef op = definition(node);
            List<OutputTensor> sources = new ArrayList<>();
            List<String> controlInputs = new ArrayList<>();
            for (String input : node.getInputList()) {
                if (input.startsWith("^")) {
                    controlInputs.add(input.substring(1));
                } else {
                    sources.add(sourceOf.apply(input));
                }
            }
            List<TypeValue> outputTypes = new ArrayList<>();
            for (OpDef.ArgDef output : op.getOutputArgList()) {
                for (int type : OpArguments.types(output, name -> OpDefs.valueOrDefault(op, node.getAttrMap(), name))) {
                    outputTypes.add(types.computeIfAbsent(
                            type + (output.getIsRef() ? DataTypes.REFERENCE : 0), AttrReader::type));
                }
            }
            return new Operation(
                    node.getName(),
                    op.getName(),
                    node.getDevice(),
                    sources,
                    controlInputs,
                    outputTypes,
                    attributes.read(node, op));
        } catch (IllegalArgumentException e) {
            throw TenonException.addContext("node " + Names.quote(node.getName()), e);
        }
    }

    /** In a graph, an input is {@code node} or {@code node:index}. */
    private static OutputTensor graphSource(String input) {
        int colon = input.lastIndexOf(':');
        return colon < 0
                ? new OutputTensor(input, 0)
                : new OutputTensor(input.substring(0, colon), Integer.parseInt(input.substring(colon + 1)));
    }

    /** In a function, it is an argument or {@code node:output:index}, where the index is within that output. */
    private OutputTensor functionSource(String input, Map<String, NodeDef> nodes) {
        String[] parts = input.split(":", -1);
        NodeDef node = nodes.get(parts[0]);
        if (node == null || parts.length == 1) {
            return graphSource(input);
        }
        OpDef op = definition(node);
        int before = 0;
        for (OpDef.ArgDef output : op.getOutputArgList()) {
            if (output.getName().equals(parts[1])) {
                return new OutputTensor(parts[0], before + (parts.length > 2 ? Integer.parseInt(parts[2]) : 0));
            }
            before += OpArguments.types(output, name -> OpDefs.valueOrDefault(op, node.getAttrMap(), name)).length;
        }
        throw new IllegalArgumentException("the input " + Names.quote(input) + " is not an output of that node");
    }

    private OpDef definition(NodeDef node) {
        OpDef signature = signatures.get(node.getOp());
        return signature != null ? signature : Objects.requireNonNull(OpDefs.find(node.getOp()));
    }
}
