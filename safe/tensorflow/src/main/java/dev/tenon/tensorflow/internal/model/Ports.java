package dev.tenon.tensorflow.internal.model;

import dev.tenon.Tensor;
import dev.tenon.TensorSpec;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Endpoint;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.List;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.NodeDef;

/** Describes a graph's tensors as inputs and outputs. The graph has the last word on types, as it has in Python. */
final class Ports {
    private Ports() {}

    static Entry.Port input(GraphIndex graph, String name, String tensor, Shape shape, @Nullable Tensor fallback) {
        boolean optional = fallback != null || graph.node(tensor).getOp().equals("PlaceholderWithDefault");
        return new Entry.Port(spec(graph, name, tensor, shape, optional), tensor, fallback);
    }

    static Entry.Port output(GraphIndex graph, String name, String tensor, Shape shape) {
        return new Entry.Port(spec(graph, name, tensor, shape, false), tensor, null);
    }

    private static TensorSpec spec(GraphIndex graph, String name, String tensor, Shape shape, boolean optional) {
        NodeDef node = graph.node(tensor);
        List<DataType> types = graph.outputTypes(node);
        int index = Endpoint.parse(tensor).index();
        DataType type = index >= 0 && index < types.size() ? types.get(index) : DataType.DT_INVALID;
        return new TensorSpec(
                name,
                DataTypes.dtype(type.getNumber()),
                shape.merge(graph.declaredShape(tensor)).toList(),
                TensorSpec.Kind.TENSOR,
                optional);
    }
}
