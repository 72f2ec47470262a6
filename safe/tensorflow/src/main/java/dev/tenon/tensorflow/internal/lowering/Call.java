package dev.tenon.tensorflow.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.Value;
import dev.tenon.tensorflow.internal.flat.Node;
import java.util.List;
import org.tensorflow.proto.AttrValue;

/** One node with its operands. An accessor throws {@link UnsupportedGraphException} for an operand of the wrong kind. */
record Call(GraphBuilder graph, Node node, List<Operand> operands) {
    Value getValue(int index) {
        return operands.get(index).toValue(graph);
    }

    List<Value> getValues(int count) {
        return operands.subList(0, count).stream()
                .map(operand -> operand.toValue(graph))
                .toList();
    }

    Tensor getKnown(int index) {
        if (operands.get(index) instanceof Operand.Known known) {
            return known.tensor();
        }
        throw new UnsupportedGraphException("the executor requires a known input " + index + " of " + node.op());
    }

    /** The elements of a known integer tensor whose rank is {@code rank}. */
    long[] getLongs(int index, int rank) {
        Tensor tensor = getKnown(index);
        require(tensor.dtype().isInteger() && tensor.rank() == rank, "integers of the expected rank");
        return tensor.cast(DType.INT64).toLongArray();
    }

    int[] getVector(int index) {
        return Shapes.toInts(getLongs(index, 1));
    }

    int getAxis(int index, int rank) {
        return Shapes.normalizeAxis(getLongs(index, 0)[0], rank);
    }

    double getScalar(int index) {
        Tensor tensor = getKnown(index);
        require(tensor.dtype() == DType.FLOAT32 && tensor.rank() == 0, "a float32 scalar");
        return tensor.getDouble();
    }

    /** An empty value if the node has no such attribute. */
    AttrValue getAttribute(String name) {
        return node.attrs().getOrDefault(name, AttrValue.getDefaultInstance());
    }

    String getText(String name) {
        return getAttribute(name).getS().toStringUtf8();
    }

    int[] getInts(String name) {
        return getAttribute(name).getList().getIList().stream()
                .mapToInt(Shapes::toInt)
                .toArray();
    }

    void requireChannelsLast() {
        require(getText("data_format").equals("NHWC"), "the data format NHWC");
    }
}
