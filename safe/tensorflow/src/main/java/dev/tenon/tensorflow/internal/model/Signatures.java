package dev.tenon.tensorflow.internal.model;

import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.TensorProtos;
import dev.tenon.tensorflow.internal.flat.Shape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.SignatureDef;
import org.tensorflow.proto.TensorInfo;

/** Turns a SignatureDef into an entry with flat names, sorted, since the file keeps no order. */
final class Signatures {
    private static final List<String> SPARSE_PARTS = List.of("indices", "values", "dense_shape");

    private Signatures() {}

    static Entry entry(GraphIndex graph, String name, SignatureDef signature) {
        List<Entry.Port> inputs = new ArrayList<>();
        dense(signature.getInputsMap()).forEach((key, info) -> {
            Tensor fallback =
                    signature.containsDefaults(key) ? TensorProtos.toTensor(signature.getDefaultsOrThrow(key)) : null;
            inputs.add(Ports.input(graph, key, info.getName(), shape(info), fallback));
        });
        List<Entry.Port> outputs = new ArrayList<>();
        List<String> targets = new ArrayList<>();
        dense(signature.getOutputsMap()).forEach((key, info) -> {
            if (info.getDtype() == DataType.DT_INVALID
                    && graph.outputTypes(graph.node(info.getName())).isEmpty()) {
                targets.add(graph.node(info.getName()).getName());
            } else {
                outputs.add(Ports.output(graph, key, info.getName(), shape(info)));
            }
        });
        return new Entry(name, inputs, outputs, targets);
    }

    /** A sparse or composite tensor becomes its dense parts. */
    private static Map<String, TensorInfo> dense(Map<String, TensorInfo> infos) {
        Map<String, TensorInfo> flat = new LinkedHashMap<>();
        new TreeMap<>(infos).forEach((key, info) -> {
            List<TensorInfo> parts = parts(info);
            boolean sparse = info.hasCooSparse()
                    || (info.getCompositeTensor()
                                    .getTypeSpec()
                                    .getTypeSpecClassName()
                                    .equals("SparseTensorSpec")
                            && parts.size() == SPARSE_PARTS.size());
            for (int i = 0; i < parts.size(); i++) {
                flat.put(key + "." + (sparse ? SPARSE_PARTS.get(i) : i), parts.get(i));
            }
            if (parts.isEmpty()) {
                flat.put(key, info);
            }
        });
        return flat;
    }

    private static List<TensorInfo> parts(TensorInfo info) {
        if (!info.hasCooSparse()) {
            return info.getCompositeTensor().getComponentsList();
        }
        TensorInfo.CooSparse sparse = info.getCooSparse();
        return List.of(
                part(sparse.getIndicesTensorName(), Shape.of(-1, shape(info).rank())),
                part(sparse.getValuesTensorName(), Shape.of(-1)),
                part(sparse.getDenseShapeTensorName(), Shape.of(shape(info).rank())));
    }

    private static TensorInfo part(String tensor, Shape shape) {
        return TensorInfo.newBuilder()
                .setName(tensor)
                .setTensorShape(shape.toProto())
                .build();
    }

    private static Shape shape(TensorInfo info) {
        return info.hasTensorShape() ? Shape.of(info.getTensorShape()) : Shape.UNKNOWN;
    }
}
