package dev.tenon.raw.tensorflow;

/** The element types of tensors. */
public final class TF_DataType {
    public static final int TF_FLOAT = 1;
    public static final int TF_DOUBLE = 2;
    public static final int TF_INT32 = 3;
    public static final int TF_UINT8 = 4;
    public static final int TF_INT16 = 5;
    public static final int TF_INT8 = 6;
    public static final int TF_STRING = 7;
    public static final int TF_COMPLEX64 = 8;
    public static final int TF_INT64 = 9;
    public static final int TF_BOOL = 10;
    public static final int TF_QINT8 = 11;
    public static final int TF_QUINT8 = 12;
    public static final int TF_QINT32 = 13;
    public static final int TF_BFLOAT16 = 14;
    public static final int TF_QINT16 = 15;
    public static final int TF_QUINT16 = 16;
    public static final int TF_UINT16 = 17;
    public static final int TF_COMPLEX128 = 18;
    public static final int TF_HALF = 19;
    public static final int TF_RESOURCE = 20;
    public static final int TF_VARIANT = 21;
    public static final int TF_UINT32 = 22;
    public static final int TF_UINT64 = 23;
    public static final int TF_FLOAT8_E5M2 = 24;
    public static final int TF_FLOAT8_E4M3FN = 25;
    public static final int TF_INT4 = 29;
    public static final int TF_UINT4 = 30;

    private TF_DataType() {}
}
