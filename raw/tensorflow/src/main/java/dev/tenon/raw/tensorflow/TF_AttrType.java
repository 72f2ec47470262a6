package dev.tenon.raw.tensorflow;

/** The kinds of attribute. */
public final class TF_AttrType {
    public static final int TF_ATTR_STRING = 0;
    public static final int TF_ATTR_INT = 1;
    public static final int TF_ATTR_FLOAT = 2;
    public static final int TF_ATTR_BOOL = 3;
    public static final int TF_ATTR_TYPE = 4;
    public static final int TF_ATTR_SHAPE = 5;
    public static final int TF_ATTR_TENSOR = 6;
    public static final int TF_ATTR_PLACEHOLDER = 7;
    public static final int TF_ATTR_FUNC = 8;

    private TF_AttrType() {}
}
