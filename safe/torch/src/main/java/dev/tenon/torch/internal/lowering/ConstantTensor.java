package dev.tenon.torch.internal.lowering;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.executor.graph.Buffer;
import dev.tenon.executor.graph.GraphBuilder;
import dev.tenon.executor.graph.Shapes;
import dev.tenon.executor.graph.UnsupportedGraphException;
import dev.tenon.executor.graph.Value;
import dev.tenon.executor.graph.View;
import dev.tenon.torch.internal.boxed.Handle;
import dev.tenon.torch.internal.boxed.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/** A libtorch tensor whose values are known when a plan is prepared. It borrows its handle. Not thread-safe. */
final class ConstantTensor {
    private final Handle handle;
    private final boolean persistent;
    private int @Nullable [] shape;
    private @Nullable DType dtype;
    private @Nullable View weight;

    /** {@code persistent} says that the handle lasts as long as the model, and that nothing writes to the tensor. */
    ConstantTensor(Handle handle, boolean persistent) {
        this.handle = handle;
        this.persistent = persistent;
    }

    /** The tensor, for libtorch to read at any later time. */
    Handle retain(GraphBuilder graph) {
        if (persistent && handle.isStrided() && handle.size() > 0) {
            graph.weights().retain(handle.dataAddress(), computeExtent() * (handle.byteSize() / handle.size()));
        }
        return handle;
    }

    boolean isPersistent() {
        return persistent;
    }

    int[] shape() {
        if (shape == null || !persistent) {
            require(handle.isStrided(), "strided tensors");
            shape = handle.shape().stream().mapToInt(Shapes::toInt).toArray();
        }
        return shape.clone();
    }

    DType dtype() {
        if (dtype == null) {
            dtype = handle.dtype();
            if (dtype == null) {
                throw new UnsupportedGraphException("the executor requires tensors of ordinary dtypes");
            }
        }
        return dtype;
    }

    /** A copy of the current values. */
    Tensor read(GraphBuilder graph) {
        return read(retain(graph));
    }

    Value toValue(GraphBuilder graph) {
        if (weight != null) {
            return Value.of(weight);
        }
        int[] sizes = shape();
        require(Buffer.isSupported(dtype()), "a floating-point dtype, int64, int32, uint8 or bool");
        Shapes.countElements(sizes);
        List<Long> strides = handle.strides();
        List<Long> distinctSizes = new ArrayList<>();
        for (int axis = 0; axis < sizes.length; axis++) {
            distinctSizes.add(strides.get(axis) == 0 ? 1L : sizes[axis]);
        }
        // The imaginary part of a conjugate is stored without its sign.
        if (persistent && Boolean.FALSE.equals(Operator.named("aten::is_neg").get(handle))) {
            Buffer buffer = graph.weights().borrow(handle.dataAddress(), dtype(), Shapes.toInt(computeExtent()));
            weight = View.ofStrides(
                    buffer, sizes, strides.stream().mapToLong(Long::longValue).toArray());
            return Value.of(weight);
        }
        try (Handle distinct = Operator.named("aten::as_strided").keep(retain(graph), distinctSizes, strides)) {
            return graph.expand(graph.addLiteral(read(distinct)), sizes);
        }
    }

    /** The number of elements in memory from the first to the last. */
    private long computeExtent() {
        List<Long> sizes = handle.shape();
        List<Long> strides = handle.strides();
        long extent = 1;
        for (int axis = 0; axis < sizes.size(); axis++) {
            extent += (sizes.get(axis) - 1) * strides.get(axis);
        }
        return extent;
    }

    private static Tensor read(Handle tensor) {
        return (Tensor) Objects.requireNonNull(tensor.read());
    }
}
