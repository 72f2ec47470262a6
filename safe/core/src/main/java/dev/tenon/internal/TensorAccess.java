package dev.tenon.internal;

import dev.tenon.storage.Storage;
import java.util.Objects;
import org.jetbrains.annotations.Nullable;

/**
 * The package-private side of {@code Tensor}, which its class initializer registers for {@code dev.tenon.spi.Tensors}.
 *
 * @param <T> the tensor class
 * @param <D> the dtype class
 */
public abstract class TensorAccess<T, D> {
    private static volatile @Nullable TensorAccess<?, ?> instance;

    public static void register(TensorAccess<?, ?> access) {
        instance = access;
    }

    /** Requires that the tensor class is initialized. */
    @SuppressWarnings("unchecked") // there is one implementation
    public static <T, D> TensorAccess<T, D> get() {
        return (TensorAccess<T, D>) Objects.requireNonNull(instance);
    }

    public abstract long[] getShape(T tensor);

    public abstract Storage getStorage(T tensor);

    public abstract Storage allocate(D dtype, int elementCount);

    public abstract T adopt(D dtype, long[] shape, Storage storage);
}
