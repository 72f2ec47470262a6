package dev.tenon;

import dev.tenon.internal.TensorAccess;
import dev.tenon.storage.Storage;
import dev.tenon.support.Shapes;
import java.util.Arrays;

/** Which {@link Storage} each dtype has. */
final class TensorStorage extends TensorAccess<Tensor, DType> {
    /** Zeros, or empty strings. */
    static Storage createZeros(DType dtype, int elementCount) {
        int length = Shapes.arrayLength((long) elementCount * dtype.valuesPerElement(), "values");
        return switch (dtype) {
            case BOOL -> new Storage.Booleans(new boolean[length]);
            case INT8, UINT8 -> new Storage.Bytes(new byte[length]);
            case INT16, UINT16, FLOAT16, BFLOAT16 -> new Storage.Shorts(new short[length]);
            case INT32, UINT32 -> new Storage.Ints(new int[length]);
            case INT64, UINT64 -> new Storage.Longs(new long[length]);
            case FLOAT32, COMPLEX64 -> new Storage.Floats(new float[length]);
            case FLOAT64, COMPLEX128 -> new Storage.Doubles(new double[length]);
            case STRING -> new Storage.Strings(new byte[0], new int[length + 1]);
        };
    }

    static boolean isStorageOf(DType dtype, Storage storage) {
        return switch (dtype) {
            case BOOL -> storage instanceof Storage.Booleans;
            case INT8, UINT8 -> storage instanceof Storage.Bytes;
            case INT16, UINT16, FLOAT16, BFLOAT16 -> storage instanceof Storage.Shorts;
            case INT32, UINT32 -> storage instanceof Storage.Ints;
            case INT64, UINT64 -> storage instanceof Storage.Longs;
            case FLOAT32, COMPLEX64 -> storage instanceof Storage.Floats;
            case FLOAT64, COMPLEX128 -> storage instanceof Storage.Doubles;
            case STRING -> storage instanceof Storage.Strings;
        };
    }

    /** A tensor that owns {@code shape} and {@code storage}, after checking them against each other and the dtype. */
    static Tensor createChecked(DType dtype, long[] shape, Storage storage) {
        if (!isStorageOf(dtype, storage)) {
            throw new IllegalArgumentException(
                    "storage is " + storage.getClass().getSimpleName() + ", but dtype is " + dtype);
        }
        int elementCount = Shapes.size(shape);
        if (storage instanceof Storage.Strings(byte[] bytes, int[] offsets)) {
            checkOffsets(offsets, elementCount, bytes.length);
        } else if (storage.length() != (long) elementCount * dtype.valuesPerElement()) {
            throw new IllegalArgumentException("storage has " + storage.length() + " values, but " + dtype
                    + Arrays.toString(shape) + " requires " + (long) elementCount * dtype.valuesPerElement());
        }
        return new Tensor(dtype, shape, storage);
    }

    private static void checkOffsets(int[] offsets, int elementCount, int byteCount) {
        boolean isValid = offsets.length == elementCount + 1 && offsets[0] == 0 && offsets[elementCount] == byteCount;
        for (int i = 0; isValid && i < elementCount; i++) {
            isValid = offsets[i] <= offsets[i + 1];
        }
        if (!isValid) {
            throw new IllegalArgumentException(
                    "offsets must be " + (elementCount + 1) + " ascending values from 0 to " + byteCount);
        }
    }

    @Override
    public long[] getShape(Tensor tensor) {
        return tensor.shape;
    }

    @Override
    public Storage getStorage(Tensor tensor) {
        return tensor.storage;
    }

    @Override
    public Storage allocate(DType dtype, int elementCount) {
        return createZeros(dtype, elementCount);
    }

    @Override
    public Tensor adopt(DType dtype, long[] shape, Storage storage) {
        return createChecked(dtype, shape, storage);
    }
}
