package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.annotation.ByVal;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;

/**
 * Setting and reading the attributes of graph operations.
 *
 * <p>Ownership and thread safety are the C API's, and nothing is checked.
 */
@Properties(inherit = TensorFlowLibrary.class)
public final class AttributeApi {
    static {
        TensorFlowLibrary.loadForClass();
    }

    private AttributeApi() {}

    public static native void TF_SetAttrString(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Const byte @NotNull [] value,
            @Cast("size_t") long length);

    public static native void TF_SetAttrStringList(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const void* const*") @NotNull PointerPointer<?> values,
            @Cast("const size_t*") long @NotNull [] lengths,
            int num_values);

    public static native void TF_SetAttrInt(
            @NotNull TF_OperationDescription desc, @NotNull String attr_name, @Cast("int64_t") long value);

    public static native void TF_SetAttrIntList(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const int64_t*") long @NotNull [] values,
            int num_values);

    public static native void TF_SetAttrFloat(
            @NotNull TF_OperationDescription desc, @NotNull String attr_name, float value);

    public static native void TF_SetAttrFloatList(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const float*") float @NotNull [] values,
            int num_values);

    public static native void TF_SetAttrBool(
            @NotNull TF_OperationDescription desc, @NotNull String attr_name, boolean value);

    public static native void TF_SetAttrBoolList(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const unsigned char*") byte @NotNull [] values,
            int num_values);

    public static native void TF_SetAttrType(
            @NotNull TF_OperationDescription desc, @NotNull String attr_name, @Cast("TF_DataType") int value);

    public static native void TF_SetAttrTypeList(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const TF_DataType*") int @NotNull [] values,
            int num_values);

    public static native void TF_SetAttrPlaceholder(
            @NotNull TF_OperationDescription desc, @NotNull String attr_name, @NotNull String placeholder);

    public static native void TF_SetAttrFuncName(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const char*") byte @NotNull [] value,
            @Cast("size_t") long length);

    public static native void TF_SetAttrShape(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const int64_t*") long @NotNull [] dims,
            int num_dims);

    public static native void TF_SetAttrShapeList(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const int64_t* const*") @NotNull PointerPointer<?> dims,
            @Cast("const int*") int @NotNull [] num_dims,
            int num_shapes);

    public static native void TF_SetAttrTensorShapeProto(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Const byte @NotNull [] proto,
            @Cast("size_t") long proto_len,
            @NotNull TF_Status status);

    public static native void TF_SetAttrTensorShapeProtoList(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("const void* const*") @NotNull PointerPointer<?> protos,
            @Cast("const size_t*") long @NotNull [] proto_lens,
            int num_shapes,
            @NotNull TF_Status status);

    public static native void TF_SetAttrTensor(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @NotNull TF_Tensor value,
            @NotNull TF_Status status);

    public static native void TF_SetAttrTensorList(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Cast("TF_Tensor* const*") @NotNull PointerPointer<?> values,
            int num_values,
            @NotNull TF_Status status);

    public static native void TF_SetAttrValueProto(
            @NotNull TF_OperationDescription desc,
            @NotNull String attr_name,
            @Const byte @NotNull [] proto,
            @Cast("size_t") long proto_len,
            @NotNull TF_Status status);

    public static native @ByVal @NotNull TF_AttrMetadata TF_OperationGetAttrMetadata(
            @NotNull TF_Operation oper, @NotNull String attr_name, @NotNull TF_Status status);

    public static native void TF_OperationGetAttrString(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            byte @NotNull [] value,
            @Cast("size_t") long max_length,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrStringList(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("void**") @NotNull PointerPointer<?> values,
            @Cast("size_t*") long @NotNull [] lengths,
            int max_values,
            @NotNull Pointer storage,
            @Cast("size_t") long storage_size,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrInt(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("int64_t*") long @NotNull [] value,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrIntList(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("int64_t*") long @NotNull [] values,
            int max_values,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrFloat(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("float*") float @NotNull [] value,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrFloatList(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("float*") float @NotNull [] values,
            int max_values,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrBool(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("unsigned char*") byte @NotNull [] value,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrBoolList(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("unsigned char*") byte @NotNull [] values,
            int max_values,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrType(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("TF_DataType*") int @NotNull [] value,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrTypeList(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("TF_DataType*") int @NotNull [] values,
            int max_values,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrShape(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("int64_t*") long @NotNull [] value,
            int num_dims,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrShapeList(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("int64_t**") @NotNull PointerPointer<?> dims,
            @Cast("int*") int @NotNull [] num_dims,
            int num_shapes,
            @Cast("int64_t*") @NotNull LongPointer storage,
            int storage_size,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrTensorShapeProto(
            @NotNull TF_Operation oper, @NotNull String attr_name, @NotNull TF_Buffer value, @NotNull TF_Status status);

    public static native void TF_OperationGetAttrTensorShapeProtoList(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("TF_Buffer**") @NotNull PointerPointer<?> values,
            int max_values,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrTensor(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("TF_Tensor**") @NotNull PointerPointer<?> value,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrTensorList(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @Cast("TF_Tensor**") @NotNull PointerPointer<?> values,
            int max_values,
            @NotNull TF_Status status);

    public static native void TF_OperationGetAttrValueProto(
            @NotNull TF_Operation oper,
            @NotNull String attr_name,
            @NotNull TF_Buffer output_attr_value,
            @NotNull TF_Status status);

    public static native int TF_OperationGetNumAttrs(@NotNull TF_Operation oper);

    public static native int TF_OperationGetAttrNameLength(@NotNull TF_Operation oper, int i);

    public static native void TF_OperationGetAttrName(
            @NotNull TF_Operation oper, int i, @Cast("char*") byte @NotNull [] output, @NotNull TF_Status status);
}
