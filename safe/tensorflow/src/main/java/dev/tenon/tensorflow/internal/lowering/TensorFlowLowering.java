package dev.tenon.tensorflow.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.Outputs;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.executor.Lowering;
import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.ForeignOperation;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.Value;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.KernelFailures;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.check.KernelCheck;
import dev.tenon.tensorflow.internal.flat.FlatGraph;
import dev.tenon.tensorflow.internal.flat.Leaf;
import dev.tenon.tensorflow.internal.flat.Library;
import dev.tenon.tensorflow.internal.flat.Node;
import dev.tenon.tensorflow.internal.kernel.NodeKernel;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tensorflow.proto.DataType;

/** The lowering of one flat graph whose constants are folded. It borrows the graph's weights. */
public final class TensorFlowLowering implements Lowering {
    private static final Set<String> PRODUCTS = Set.of("MatMul", "BatchMatMulV2", "BatchMatMulV3", "Einsum", "Conv2D");
    private static final Set<String> IDENTITIES = Set.of("Identity", "IdentityN", "StopGradient", "Snapshot", "NoOp");
    private static final Set<String> QUERIES = Set.of("Shape", "Size", "Rank");

    /** The elementwise ops that a plan may call in TensorFlow. */
    private static final Set<String> FOREIGN_POINTWISE = Set.of(
            ("Add AddV2 Cast Cos DivNoNan Equal Floor Greater GreaterEqual Less LessEqual Log Log1p LogicalAnd LogicalNot"
                            + " LogicalOr Maximum Minimum Mul NotEqual Pow Round SelectV2 Selu Sign Sin Softplus Softsign Sub")
                    .split(" ", -1));

    /** The others. They check their own arguments, and take time in proportion to their operands. */
    private static final Set<String> FOREIGN =
            Set.of("All", "Any", "ArgMax", "ArgMin", "Cumsum", "LogSoftmax", "Max", "Min", "Sum");

    private final FlatGraph flat;
    private final List<Node> nodes;
    private final Function<Node, ForeignOperation> kernels;
    private int layerCount;

    /**
     * Checks that the executor may cover {@code flat}.
     *
     * @param kernels gives the operation that runs one node in TensorFlow
     * @throws UnsupportedGraphException if no call could have a plan, or none would gain from it
     */
    public TensorFlowLowering(FlatGraph flat, Library library, Function<Node, ForeignOperation> kernels) {
        this.flat = flat;
        this.kernels = kernels;
        nodes = flat.nodes();
        Set<Node> computed = new HashSet<>();
        for (Node node : nodes) {
            String op = node.op();
            if (node.leaf() instanceof Leaf.Input
                    || node.inputs().stream()
                            .skip(countShapeInputs(node))
                            .anyMatch(input -> computed.contains(input.node()))) {
                computed.add(node);
            }
            if (node.leaf() != null) {
                require(
                        node.leaf() instanceof Leaf.Constant
                                || (node.leaf() instanceof Leaf.Input input && !input.joined()),
                        "a graph without tables");
            } else if (computed.contains(node)) {
                require(
                        IDENTITIES.contains(op) || Rules.find(op) != null || isForeign(op),
                        "a graph without " + op + " on computed values");
            } else {
                boolean calls = library.function(op) != null
                        || node.attrs().values().stream()
                                .anyMatch(value ->
                                        value.hasFunc() || value.getList().getFuncCount() > 0);
                require(
                        !calls
                                && (op.equals("Assert")
                                        || KernelCheck.isCheck(op)
                                        || !library.opDef(op).getIsStateful()),
                        "a graph without " + op);
            }
            boolean hasWeight =
                    node.inputs().stream().anyMatch(input -> input.isConstant() && input.dtype() == DataType.DT_FLOAT);
            layerCount += PRODUCTS.contains(op) && hasWeight ? 1 : 0;
        }
        require(layerCount > 0, "a dense layer or a convolution in float32");
    }

    /** The number of dense layers and convolutions. */
    public int countLayers() {
        return layerCount;
    }

    /** The outputs have no names, because signatures that share a graph may name them differently. */
    @Override
    public Outputs lower(GraphBuilder graph, List<Tensor> examples) {
        Map<Node, List<Operand>> results = new HashMap<>();
        Function<dev.tenon.tensorflow.internal.flat.Value, Operand> lookUp = output -> {
            List<Operand> outputs = Objects.requireNonNull(results.get(output.node()));
            require(
                    output.index() < outputs.size(),
                    "only the first output of " + output.node().op());
            return outputs.get(output.index());
        };
        try {
            for (Node node : nodes) {
                results.put(
                        node,
                        node.leaf() instanceof Leaf leaf
                                ? List.of(readLeaf(graph, node, leaf, examples))
                                : evaluate(new Call(
                                        graph,
                                        node,
                                        node.inputs().stream().map(lookUp).toList())));
            }
        } catch (TenonException e) {
            throw new UnsupportedGraphException(String.valueOf(e.getMessage()));
        }
        return new Outputs(
                List.of(),
                flat.outputs().stream()
                        .map(output -> lookUp.apply(output).toValue(graph))
                        .toList());
    }

    private static Operand readLeaf(GraphBuilder graph, Node node, Leaf leaf, List<Tensor> examples) {
        return switch (leaf) {
            case Leaf.Input(List<Integer> positions, boolean _) ->
                new Operand.Symbolic(graph.addInput(positions.getFirst(), examples.get(positions.getFirst())));
            case Leaf.Small(Tensor tensor) -> new Operand.Known(tensor, node);
            case Leaf.Weight weight
            when weight.shape().rank() == 0 -> {
                graph.weights()
                        .retain(weight.segment().address(), weight.segment().byteSize());
                yield new Operand.Known(Marshalling.fromNative(weight.tensor()), node);
            }
            case Leaf.Weight weight -> {
                Buffer buffer = graph.weights()
                        .borrow(
                                weight.segment().address(),
                                getDType(node),
                                Shapes.toInts(Marshalling.readShape(weight.tensor())));
                yield new Operand.Symbolic(Value.of(buffer.view()));
            }
            case Leaf.Resource _ -> throw new IllegalStateException("the constructor refuses resources");
        };
    }

    private List<Operand> evaluate(Call call) {
        String op = call.node().op();
        if (IDENTITIES.contains(op)) {
            return call.operands();
        }
        if (QUERIES.contains(op)) {
            return List.of(answerQuery(call));
        }
        if (op.equals("Assert")) {
            require(call.getKnown(0).equals(Tensor.scalar(true)), "assertions that hold");
            return List.of();
        }
        if (KernelCheck.isCheck(op)) {
            runCheck(call);
            return List.of();
        }
        // A filled float or bool tensor is better kept as one repeated value.
        boolean expands = (op.equals("Fill") || op.equals("BroadcastTo"))
                && !getDType(call.node()).isInteger();
        if (!expands && call.operands().stream().allMatch(Operand.Known.class::isInstance)) {
            List<Tensor> inputs = call.operands().stream()
                    .map(operand -> ((Operand.Known) operand).tensor())
                    .toList();
            return kernels.apply(call.node()).run(inputs).stream()
                    .<Operand>map(result -> new Operand.Known(result, null))
                    .toList();
        }
        return lowerOperation(call).stream().<Operand>map(Operand.Symbolic::new).toList();
    }

    private List<Value> lowerOperation(Call call) {
        String op = call.node().op();
        if (Rules.find(op) instanceof Function<Call, List<Value>> rule) {
            try {
                return rule.apply(call);
            } catch (UnsupportedGraphException e) {
                if (!isForeign(op)) {
                    throw new UnsupportedGraphException(op + ": " + e.getMessage());
                }
            }
        }
        require(isForeign(op), "a graph without " + op + " on computed values");
        ForeignOperation kernel = kernels.apply(call.node());
        List<Value> inputs = call.getValues(call.operands().size());
        if (FOREIGN_POINTWISE.contains(op)) {
            return call.graph().addPointwiseForeign(kernel, inputs);
        }
        // The axes must be the real ones, for the results to have the real shapes.
        List<Tensor> examples = call.operands().stream()
                .map(operand -> operand instanceof Operand.Known known
                        ? known.tensor()
                        : GraphBuilder.createZeros(operand.dtype(), operand.shape()))
                .toList();
        return call.graph().addForeign(kernel, inputs, kernel.run(examples));
    }

    /** The leading inputs of which {@code node} reads only the shapes. */
    private static int countShapeInputs(Node node) {
        return KernelCheck.isCheck(node.op())
                ? (int) Objects.requireNonNull(node.attrs().get("shape_count")).getI()
                : QUERIES.contains(node.op()) ? 1 : 0;
    }

    /** A plan has fixed shapes, so a check runs once, while the plan is prepared. */
    private static void runCheck(Call call) {
        int shapeCount = countShapeInputs(call.node());
        NodeKernel.Inputs inputs = new NodeKernel.Inputs(
                "",
                call.operands().stream()
                        .limit(shapeCount)
                        .map(operand -> Shapes.toLongs(operand.shape()))
                        .toList(),
                IntStream.range(shapeCount, call.operands().size())
                        .mapToObj(call::getKnown)
                        .toList());
        try {
            var _ = new KernelCheck(call.node().attrs()).compute(inputs);
        } catch (KernelFailures.Refusal e) {
            throw new UnsupportedGraphException(String.valueOf(e.getMessage()));
        }
    }

    private static Operand answerQuery(Call call) {
        int[] shape = call.operands().getFirst().shape();
        Tensor answer = switch (call.node().op()) {
            case "Shape" -> Tensor.of(shape, shape.length);
            case "Size" -> Tensor.scalar(Shapes.countElements(shape));
            default -> Tensor.scalar(shape.length);
        };
        return new Operand.Known(answer.cast(getDType(call.node())), null);
    }

    private static DType getDType(Node node) {
        if (DataTypes.dtype(node.types().getFirst().getNumber()) instanceof DType dtype) {
            return dtype;
        }
        throw new UnsupportedGraphException("the executor requires tensors of ordinary dtypes");
    }

    private static boolean isForeign(String op) {
        return FOREIGN_POINTWISE.contains(op) || FOREIGN.contains(op);
    }
}
