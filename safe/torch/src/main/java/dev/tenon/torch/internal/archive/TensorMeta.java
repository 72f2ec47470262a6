package dev.tenon.torch.internal.archive;

import dev.tenon.DType;
import dev.tenon.torch.internal.boxed.ScalarTypes;
import java.util.List;
import org.jetbrains.annotations.Nullable;

/** The dtype and sizes of a tensor in the graph. */
public record TensorMeta(int dtype, List<Size> sizes) {
    /** A fixed size, or -1 and the size in terms of symbols, as SymPy's {@code srepr} prints it. */
    public record Size(long value, @Nullable String expression) {}

    public TensorMeta {
        sizes = List.copyOf(sizes);
    }

    /** libtorch's number for the dtype. */
    public long scalarType() {
        return Codes.scalarType(dtype);
    }

    /** Null for a dtype that Java tensors lack. */
    public @Nullable DType javaType() {
        return ScalarTypes.dtype(scalarType());
    }

    /** With -1 for a dynamic size. */
    public List<Long> shape() {
        return sizes.stream().map(Size::value).toList();
    }
}
