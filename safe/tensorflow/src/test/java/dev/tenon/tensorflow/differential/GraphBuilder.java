package dev.tenon.tensorflow.differential;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.flat.Attrs;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;

/** Builds a GraphDef node by node. */
final class GraphBuilder {
    /** A float32 output, with -1 for the batch size. */
    record Output(String name, List<Long> shape) {
        int rank() {
            return shape.size();
        }

        long width() {
            return shape.getLast();
        }

        Output withWidth(String newName, long width) {
            List<Long> dims = new ArrayList<>(shape);
            dims.set(rank() - 1, width);
            return new Output(newName, dims);
        }

        Output renamed(String newName) {
            return new Output(newName, shape);
        }
    }

    static final AttrValue FLOAT = Attrs.of(DataType.DT_FLOAT);
    static final AttrValue INT = Attrs.of(DataType.DT_INT32);

    private final GraphDef.Builder graph = GraphDef.newBuilder();

    GraphDef build() {
        graph.getVersionsBuilder().setProducer(1994);
        return graph.build();
    }

    String addNode(String op, Map<String, AttrValue> attrs, String... inputs) {
        String name = op + "_" + graph.getNodeCount();
        graph.addNodeBuilder().setName(name).setOp(op).putAllAttr(attrs).addAllInput(List.of(inputs));
        return name;
    }

    /** An op on float32 with no other attributes. */
    String addOp(String op, String... inputs) {
        return addNode(op, Map.of("T", FLOAT), inputs);
    }

    String addConstant(Tensor value) {
        AttrValue dtype = Attrs.of(DataType.forNumber(DataTypes.code(value.dtype())));
        return addNode("Const", Map.of("dtype", dtype, "value", Attrs.of(value)));
    }

    String addScalar(double value) {
        return addConstant(Tensor.scalar((float) value));
    }

    String addInts(long... values) {
        return addConstant(Tensor.of(values).cast(DType.INT32));
    }

    String addPlaceholder(AttrValue dtype, List<Long> shape) {
        long[] dims = shape.stream().mapToLong(dim -> dim).toArray();
        return addNode("Placeholder", Map.of("dtype", dtype, "shape", Attrs.of(Shape.of(dims))));
    }

    String addConcat(AttrValue dtype, int axis, List<String> parts) {
        List<String> inputs = new ArrayList<>(parts);
        inputs.add(addConstant(Tensor.scalar(axis)));
        return addNode("ConcatV2", Map.of("T", dtype, "N", Attrs.of(parts.size())), inputs.toArray(String[]::new));
    }

    /** Records the shape that the node had when the graph was traced with a batch of one. */
    void recordUnitBatch(Output output) {
        long[] dims = output.shape().stream().mapToLong(Math::abs).toArray();
        AttrValue.Builder shapes = AttrValue.newBuilder();
        shapes.getListBuilder().addShape(Shape.of(dims).toProto());
        graph.getNodeBuilderList().stream()
                .filter(node ->
                        node.getName().equals(output.name()) && !node.getOp().startsWith("FusedBatchNorm"))
                .forEach(node -> node.putAttr("_output_shapes", shapes.build()));
    }
}
