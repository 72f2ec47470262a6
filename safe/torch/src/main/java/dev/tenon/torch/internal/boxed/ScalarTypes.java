package dev.tenon.torch.internal.boxed;

import dev.tenon.DType;
import org.jetbrains.annotations.Nullable;

/** The numbers by which libtorch knows dtypes. */
public final class ScalarTypes {
    private static final DType[] BY_CODE = new DType[32];

    static {
        for (DType dtype : DType.values()) {
            if (dtype != DType.STRING) {
                BY_CODE[(int) code(dtype)] = dtype;
            }
        }
    }

    private ScalarTypes() {}

    public static long code(DType dtype) {
        return switch (dtype) {
            case UINT8 -> 0;
            case INT8 -> 1;
            case INT16 -> 2;
            case INT32 -> 3;
            case INT64 -> 4;
            case FLOAT16 -> 5;
            case FLOAT32 -> 6;
            case FLOAT64 -> 7;
            case COMPLEX64 -> 9;
            case COMPLEX128 -> 10;
            case BOOL -> 11;
            case BFLOAT16 -> 15;
            case UINT16 -> 27;
            case UINT32 -> 28;
            case UINT64 -> 29;
            case STRING -> throw new IllegalArgumentException("PyTorch has no tensors of strings");
        };
    }

    /** Null for one that Tenon lacks, such as a quantized or 8-bit float type. */
    public static @Nullable DType dtype(long code) {
        return code >= 0 && code < BY_CODE.length ? BY_CODE[(int) code] : null;
    }
}
