package dev.tenon.tensorflow.internal;

import dev.tenon.DType;
import dev.tenon.raw.tensorflow.TF_DataType;
import dev.tenon.support.Names;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jetbrains.annotations.Nullable;
import org.tensorflow.proto.DataType;

/** Maps {@link DType} to TensorFlow's numbers, which the C API and the protocol buffers share. */
public final class DataTypes {
    /** A reference variable's type is its value's plus this. */
    public static final int REFERENCE = 100;

    private static final DType[] BY_CODE = new DType[REFERENCE];
    private static final Map<String, Integer> BY_NAME = new LinkedHashMap<>();

    static {
        for (DType dtype : DType.values()) {
            BY_CODE[code(dtype)] = dtype;
        }
        for (int code = 0; code < 2 * REFERENCE; code++) {
            if (DataType.forNumber(code) != null) {
                BY_NAME.put(name(code), code);
            }
        }
    }

    private DataTypes() {}

    public static int code(DType dtype) {
        return switch (dtype) {
            case BOOL -> TF_DataType.TF_BOOL;
            case INT8 -> TF_DataType.TF_INT8;
            case INT16 -> TF_DataType.TF_INT16;
            case INT32 -> TF_DataType.TF_INT32;
            case INT64 -> TF_DataType.TF_INT64;
            case UINT8 -> TF_DataType.TF_UINT8;
            case UINT16 -> TF_DataType.TF_UINT16;
            case UINT32 -> TF_DataType.TF_UINT32;
            case UINT64 -> TF_DataType.TF_UINT64;
            case FLOAT16 -> TF_DataType.TF_HALF;
            case BFLOAT16 -> TF_DataType.TF_BFLOAT16;
            case FLOAT32 -> TF_DataType.TF_FLOAT;
            case FLOAT64 -> TF_DataType.TF_DOUBLE;
            case COMPLEX64 -> TF_DataType.TF_COMPLEX64;
            case COMPLEX128 -> TF_DataType.TF_COMPLEX128;
            case STRING -> TF_DataType.TF_STRING;
        };
    }

    /** The inverse of {@link #name}. */
    public static int code(String name) {
        Integer code = BY_NAME.get(name);
        if (code == null) {
            throw new IllegalArgumentException("TensorFlow has " + Names.unknown("type", name, BY_NAME.keySet()));
        }
        return code;
    }

    /** Whether a value can have this type: not {@code invalid}, and not a reference. */
    public static boolean isValue(int code) {
        return code > 0 && code < REFERENCE;
    }

    /** Null for what a tensor can't hold, such as a resource. A reference counts as its value. */
    public static @Nullable DType dtype(int code) {
        return code < 0 || code >= 2 * REFERENCE ? null : BY_CODE[code % REFERENCE];
    }

    /** Python's name for any type, such as {@code float32} or {@code resource}. */
    public static String name(int code) {
        DType dtype = dtype(code);
        if (dtype != null) {
            return code >= REFERENCE ? dtype + "_ref" : dtype.toString();
        }
        DataType known = DataType.forNumber(code);
        return known == null
                ? "type " + code
                : known.name().substring("DT_".length()).toLowerCase(Locale.ROOT);
    }
}
