package dev.tenon.tensorflow.internal.flat;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DeleteTensor;
import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorByteSize;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.support.Shapes;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.Marshalling;
import dev.tenon.tensorflow.internal.TensorProtos;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.AttrValue;
import org.tensorflow.proto.NodeDef;
import org.tensorflow.proto.TensorProto;

/** Owns one model's large constants, which all of its sessions share. */
public final class Weights implements AutoCloseable {
    private static final long SMALL_BYTES = 16 << 10;
    private static final double MAX_MAGNITUDE = 1e18;

    private final Set<TF_Tensor> owned = new HashSet<>();

    /** Takes over the tensors, whatever happens. Small ones are moved to the heap. */
    public List<Leaf.Constant> adopt(List<TF_Tensor> tensors) {
        owned.addAll(tensors);
        List<Leaf.Constant> constants = new ArrayList<>();
        for (TF_Tensor tensor : tensors) {
            Tensor small = TF_TensorByteSize(tensor) > SMALL_BYTES ? null : Marshalling.fromNative(tensor);
            if (small == null || isExtreme(small)) {
                constants.add(new Leaf.Weight(tensor, Shape.of(Marshalling.readShape(tensor))));
            } else {
                constants.add(new Leaf.Small(small));
                owned.remove(tensor);
                TF_DeleteTensor(tensor);
            }
        }
        return constants;
    }

    /** The value of a Const node that {@link #adopt} would move to the heap; null if TensorFlow must read the node. */
    static Leaf.@Nullable Small tryReadSmall(NodeDef node) {
        TensorProto proto =
                node.getAttrOrDefault("value", AttrValue.getDefaultInstance()).getTensor();
        DType dtype = DataTypes.dtype(proto.getDtypeValue());
        if (dtype == null
                || dtype == DType.STRING
                || proto.getTensorShape().getUnknownRank()
                || proto.getDtypeValue()
                        != node.getAttrOrDefault("dtype", AttrValue.getDefaultInstance())
                                .getTypeValue()) {
            return null;
        }
        try {
            long byteCount = (long) Shapes.size(TensorProtos.dims(proto.getTensorShape())) * dtype.byteSize();
            int contentBytes = proto.getTensorContent().size();
            if (byteCount > SMALL_BYTES || (contentBytes > 0 && contentBytes != byteCount)) {
                return null;
            }
            Tensor tensor = TensorProtos.toTensor(proto);
            return isExtreme(tensor) ? null : new Leaf.Small(tensor);
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    /**
     * TensorFlow's optimiser reorders arithmetic on the constants that it sees, whatever their values. These are fed like
     * large ones, so that it treats them as it did the variables of the saved graph.
     */
    private static boolean isExtreme(Tensor constant) {
        if (constant.dtype().isFloatingPoint()) {
            for (double value : constant.toDoubleArray()) {
                if (!(Math.abs(value) <= MAX_MAGNITUDE)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Frees what rewrites have left unused. */
    public void retainOnly(Set<TF_Tensor> used) {
        for (TF_Tensor tensor : List.copyOf(owned)) {
            if (!used.contains(tensor)) {
                owned.remove(tensor);
                TF_DeleteTensor(tensor);
            }
        }
    }

    @Override
    public void close() {
        retainOnly(Set.of());
    }
}
