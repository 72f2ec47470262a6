package dev.tenon.tensorflow.internal;

import static dev.tenon.raw.tensorflow.CoreApi.TF_Dim;
import static dev.tenon.raw.tensorflow.CoreApi.TF_NumDims;
import static dev.tenon.raw.tensorflow.internal.TensorGlue.RESULT_SLOTS;

import dev.tenon.DType;
import dev.tenon.ErrorCode;
import dev.tenon.TenonException;
import dev.tenon.Tensor;
import dev.tenon.raw.tensorflow.TF_Tensor;
import dev.tenon.raw.tensorflow.internal.TensorGlue;
import dev.tenon.spi.Tensors;
import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.util.Arrays;

/** Puts tensors into the packed forms that {@link TensorGlue} describes, and takes them out. */
public final class Marshalling {
    private Marshalling() {}

    /** A native copy, which the caller deletes. */
    public static TF_Tensor toNative(Tensor tensor) {
        return TensorGlue.newTensor(layout(tensor), arrays(tensor));
    }

    /** A copy of a native tensor, which stays the caller's. */
    public static Tensor fromNative(TF_Tensor tensor) {
        Object[] results = results(1);
        TensorGlue.readTensor(tensor, results);
        return tensor(results, 0);
    }

    public static long[] readShape(TF_Tensor tensor) {
        long[] shape = new long[TF_NumDims(tensor)];
        Arrays.setAll(shape, axis -> TF_Dim(tensor, axis));
        return shape;
    }

    public static long[] layout(Tensor... tensors) {
        int length = 0;
        for (Tensor tensor : tensors) {
            length += 2 + tensor.rank();
        }
        long[] layout = new long[length];
        int at = 0;
        for (Tensor tensor : tensors) {
            layout[at++] = DataTypes.code(tensor.dtype());
            layout[at++] = tensor.rank();
            for (long dim : Tensors.shape(tensor)) {
                layout[at++] = dim;
            }
        }
        return layout;
    }

    public static Object[] arrays(Tensor... tensors) {
        int length = 0;
        for (Tensor tensor : tensors) {
            length += tensor.dtype() == DType.STRING ? 2 : 1;
        }
        Object[] arrays = new Object[length];
        int at = 0;
        for (Tensor tensor : tensors) {
            arrays[at++] = Tensors.data(tensor);
            if (tensor.dtype() == DType.STRING) {
                arrays[at++] = Tensors.offsets(tensor);
            }
        }
        return arrays;
    }

    /** Room for the glue to store {@code count} tensors. */
    public static Object[] results(int count) {
        return new Object[count * RESULT_SLOTS];
    }

    public static Tensor[] tensors(Object[] results) {
        Tensor[] tensors = new Tensor[results.length / RESULT_SLOTS];
        for (int i = 0; i < tensors.length; i++) {
            tensors[i] = tensor(results, i);
        }
        return tensors;
    }

    /** The shape of a result whose elements need not have been copied. */
    public static long[] readShape(Object[] results, int index) {
        long[] layout = (long[]) results[index * RESULT_SLOTS];
        return Arrays.copyOfRange(layout, 1, layout.length);
    }

    public static Tensor tensor(Object[] results, int index) {
        int slot = index * RESULT_SLOTS;
        long[] layout = (long[]) results[slot];
        if (layout == null) {
            throw new TenonException(ErrorCode.EXECUTION_FAILED, "result " + index + " has no value");
        }
        int code = (int) layout[0];
        long[] shape = layout.length == 1 ? Shapes.SCALAR : Arrays.copyOfRange(layout, 1, layout.length);
        DType dtype = DataTypes.dtype(code);
        if (dtype == null) {
            throw new TenonException(
                    ErrorCode.UNSUPPORTED_OPERATION, "a Tensor can't hold a value of type " + DataTypes.name(code));
        }
        Object data = results[slot + 1];
        if (data == null) {
            throw new TenonException(
                    ErrorCode.RESOURCE_EXHAUSTED,
                    "a result of " + dtype + Arrays.toString(shape) + " is more than a Java array holds; split it");
        }
        try {
            return dtype == DType.STRING
                    ? Tensors.adoptStrings(shape, (byte[]) data, (int[]) results[slot + 2])
                    : Tensors.adopt(dtype, shape, Storage.wrap(data));
        } catch (IllegalArgumentException e) {
            throw new TenonException(ErrorCode.RESOURCE_EXHAUSTED, "a result can't be read: " + e.getMessage());
        }
    }
}
