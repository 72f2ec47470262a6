package dev.tenon.spi;

import dev.tenon.DType;
import dev.tenon.Tensor;
import dev.tenon.internal.TensorAccess;
import dev.tenon.storage.Storage;
import java.util.Arrays;

/** A tensor's own arrays, without the copies that its API makes. Nothing may write to them. Thread-safe. */
public final class Tensors {
    private static final TensorAccess<Tensor, DType> ACCESS;

    static {
        var _ = Tensor.scalar(false); // Initializes the class.
        ACCESS = TensorAccess.get();
    }

    private Tensors() {}

    public static long[] shape(Tensor tensor) {
        return ACCESS.getShape(tensor);
    }

    public static Storage storage(Tensor tensor) {
        return ACCESS.getStorage(tensor);
    }

    /** {@link Storage#array}, for JNI and {@link System#arraycopy}. */
    public static Object data(Tensor tensor) {
        return storage(tensor).array();
    }

    /** {@link Storage.Strings#offsets} of a string tensor. */
    public static int[] offsets(Tensor tensor) {
        return ((Storage.Strings) storage(tensor)).offsets();
    }

    /** Zeroed storage, to fill and then {@link #adopt}. */
    public static Storage allocate(DType dtype, int elementCount) {
        return ACCESS.allocate(dtype, elementCount);
    }

    /** A tensor that owns {@code shape} and {@code storage}, after checking them against each other and the dtype. */
    public static Tensor adopt(DType dtype, long[] shape, Storage storage) {
        return ACCESS.adopt(dtype, shape, storage);
    }

    /** Like {@link #adopt}, for a string tensor. */
    public static Tensor adoptStrings(long[] shape, byte[] bytes, int[] offsets) {
        return adopt(DType.STRING, shape, new Storage.Strings(bytes, offsets));
    }

    /** The dtype and shape for a message, such as {@code float32[4, 1]}. */
    public static String typeOf(Tensor tensor) {
        return tensor.dtype() + Arrays.toString(shape(tensor));
    }
}
