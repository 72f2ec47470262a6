package dev.tenon.tensorflow;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.tensorflow.internal.DataTypes;
import dev.tenon.tensorflow.internal.eager.Handle;
import org.jetbrains.annotations.NotNull;

/**
 * An immutable value in native memory, owned by an {@link EagerScope}. Thread-safe. Once that scope has closed, using it
 * throws {@link IllegalStateException}.
 */
public final class EagerTensor {
    private final EagerScope scope;
    private final Handle handle;

    EagerTensor(EagerScope scope, Handle handle) {
        this.scope = scope;
        this.handle = handle;
    }

    /** The type of its elements, which may be one that only ops can use, such as {@code resource}. */
    public AttrValue.@NotNull TypeValue elementType() {
        return AttrReader.type(handle.dataType());
    }

    /** The type of its elements. Throws {@link IllegalStateException} if a {@link Tensor} can't have that type. */
    public @NotNull DType dtype() {
        return elementType().asDType();
    }

    /** Its shape, once the op that makes it has run. */
    public long @NotNull [] shape() {
        return scope.shapeOf(handle);
    }

    /** Waits for its value, and returns a copy that outlives the scope. */
    public @NotNull Tensor toTensor() {
        return scope.read(handle);
    }

    @Override
    public @NotNull String toString() {
        return "EagerTensor[" + DataTypes.name(handle.dataType()) + "]";
    }

    EagerScope scope() {
        return scope;
    }

    Handle handle() {
        return handle;
    }
}
