package dev.tenon.tensorflow;

import static dev.tenon.raw.tensorflow.AttributeApi.TF_OperationGetAttrMetadata;
import static dev.tenon.raw.tensorflow.AttributeApi.TF_SetAttrValueProto;
import static dev.tenon.raw.tensorflow.GraphApi.TF_DeleteGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_FinishOperation;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewGraph;
import static dev.tenon.raw.tensorflow.GraphApi.TF_NewOperation;

import dev.tenon.raw.tensorflow.TF_AttrMetadata;
import dev.tenon.raw.tensorflow.TF_Graph;
import dev.tenon.raw.tensorflow.TF_Operation;
import dev.tenon.raw.tensorflow.TF_OperationDescription;
import dev.tenon.tensorflow.internal.NativeAttrMetadata;
import dev.tenon.tensorflow.internal.OpDefs;
import dev.tenon.tensorflow.internal.Statuses;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.OpDef;
import org.tensorflow.proto.TensorProto;

/**
 * Reads nodes' attributes, with their metadata from {@code TF_OperationGetAttrMetadata}.
 *
 * <p>That function needs a native operation, which a node inside a function never has. So each distinct value is put on
 * a {@code NoOp} of a scratch graph, and asked about there. It also spares importing the graph and copying its weights.
 */
final class AttributeReader implements AutoCloseable {
    /** An op accepts any attribute whose name starts with an underscore. */
    private static final String CARRIED = "_value";

    private static final AttrValue ANY_TENSOR =
            AttrValue.newBuilder().setTensor(TensorProto.getDefaultInstance()).build();

    private final TF_Graph scratch = TF_NewGraph();
    private final Map<AttrValue, Attribute> known = new HashMap<>();
    private int carriers;

    Map<String, Attribute> read(NodeDef node, OpDef op) {
        Map<String, Attribute> attributes = new HashMap<>();
        node.getAttrMap().forEach((name, value) -> attributes.put(name, read(op, name, value)));
        for (OpDef.AttrDef declared : op.getAttrList()) {
            if (declared.hasDefaultValue()) {
                attributes.computeIfAbsent(declared.getName(), name -> read(op, name, declared.getDefaultValue()));
            }
        }
        return attributes;
    }

    @Override
    public void close() {
        TF_DeleteGraph(scratch);
    }

    private Attribute read(OpDef op, String name, AttrValue value) {
        if (value.hasTensor()) {
            return new Attribute(AttrReader.read(value), distinct(ANY_TENSOR).metadata());
        }
        boolean isList = value.hasList() || value.getValueCase() == AttrValue.ValueCase.VALUE_NOT_SET;
        // The C API takes a list of functions for an empty one, and leaves the kind of an empty one to its op.
        int functions = value.getList().getFuncCount();
        if (isList && (functions > 0 || value.getList().getSerializedSize() == 0)) {
            AttrKind kind = functions > 0 ? AttrKind.FUNCTION : declaredKind(op, name);
            boolean sized = kind == AttrKind.STRING || kind == AttrKind.SHAPE;
            return new Attribute(
                    AttrReader.read(value),
                    new AttrMetadata(
                            kind, OptionalLong.of(functions), sized ? OptionalLong.of(0) : OptionalLong.empty()));
        }
        return distinct(value);
    }

    private static AttrKind declaredKind(OpDef op, String name) {
        OpDef.AttrDef declared = OpDefs.attribute(op, name);
        return declared == null
                ? AttrKind.UNKNOWN
                : AttrType.parse(declared.getType()).kind();
    }

    private Attribute distinct(AttrValue value) {
        return known.computeIfAbsent(value, unseen -> new Attribute(AttrReader.read(unseen), metadata(unseen)));
    }

    private AttrMetadata metadata(AttrValue value) {
        byte[] bytes = value.toByteArray();
        TF_Operation carrier = Statuses.call(status -> {
            TF_OperationDescription description = TF_NewOperation(scratch, "NoOp", "n" + carriers++);
            TF_SetAttrValueProto(description, CARRIED, bytes, bytes.length, status);
            return TF_FinishOperation(description, status);
        });
        try (TF_AttrMetadata raw = Statuses.call(status -> TF_OperationGetAttrMetadata(carrier, CARRIED, status))) {
            NativeAttrMetadata copy = NativeAttrMetadata.read(raw);
            return new AttrMetadata(AttrKind.values()[copy.type()], copy.listSize(), copy.totalSize());
        }
    }
}
