package dev.tenon.tensorflow.internal.flat;

import static dev.tenon.raw.tensorflow.CoreApi.TF_DataTypeSize;
import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorData;
import static dev.tenon.raw.tensorflow.CoreApi.TF_TensorType;

import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;

/** Where the value of a node without inputs comes from. */
public sealed interface Leaf {
    /** A value that is known at load. */
    sealed interface Constant extends Leaf {}

    /** A constant that is small enough to look at, and to write into the graph. */
    record Small(Tensor tensor) implements Constant {}

    /**
     * A large constant. It is fed on every call, by reference: in a GraphDef it would be copied several times, and
     * count towards the 2 GB limit. {@link Weights} owns it.
     */
    record Weight(TF_Tensor tensor, Shape shape) implements Constant {
        /** The elements of a numeric constant, valid for as long as {@link Weights} holds the tensor. */
        @SuppressWarnings("restricted")
        public MemorySegment segment() {
            long byteCount = shape.size() * TF_DataTypeSize(TF_TensorType(tensor));
            return MemorySegment.ofAddress(
                            Objects.requireNonNull(TF_TensorData(tensor)).address())
                    .reinterpret(byteCount);
        }
    }

    /**
     * The caller's inputs at these positions: one as it is, or several side by side in one matrix.
     *
     * @param joined whether they are vectors or matrices that become columns
     */
    record Input(List<Integer> positions, boolean joined) implements Leaf {}

    /** A variable with its value, or a table with its keys and values, which a new session must be given first. */
    record Resource(String key, List<Value> contents) implements Leaf {}
}
