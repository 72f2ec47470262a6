package dev.tenon.raw.tensorflow;

/** The codes of a {@link TF_Status}. */
public final class TF_Code {
    public static final int TF_OK = 0;
    public static final int TF_CANCELLED = 1;
    public static final int TF_UNKNOWN = 2;
    public static final int TF_INVALID_ARGUMENT = 3;
    public static final int TF_DEADLINE_EXCEEDED = 4;
    public static final int TF_NOT_FOUND = 5;
    public static final int TF_ALREADY_EXISTS = 6;
    public static final int TF_PERMISSION_DENIED = 7;
    public static final int TF_RESOURCE_EXHAUSTED = 8;
    public static final int TF_FAILED_PRECONDITION = 9;
    public static final int TF_ABORTED = 10;
    public static final int TF_OUT_OF_RANGE = 11;
    public static final int TF_UNIMPLEMENTED = 12;
    public static final int TF_INTERNAL = 13;
    public static final int TF_UNAVAILABLE = 14;
    public static final int TF_DATA_LOSS = 15;
    public static final int TF_UNAUTHENTICATED = 16;

    private TF_Code() {}
}
