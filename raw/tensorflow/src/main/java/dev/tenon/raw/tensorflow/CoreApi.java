package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Statuses, buffers, tensors and strings.
 *
 * <p>Ownership and thread safety are the C API's, and nothing is checked.
 */
@Properties(inherit = TensorFlowLibrary.class)
public final class CoreApi {
    static {
        TensorFlowLibrary.loadForClass();
    }

    private CoreApi() {}

    public static native @NotNull TF_Status TF_NewStatus();

    public static native void TF_DeleteStatus(@NotNull TF_Status status);

    public static native void TF_SetStatus(@NotNull TF_Status status, @Cast("TF_Code") int code, @NotNull String msg);

    public static native @Cast("TF_Code") int TF_GetCode(@Const @NotNull TF_Status status);

    public static native @NotNull String TF_Message(@Const @NotNull TF_Status status);

    public static native @NotNull TF_Buffer TF_NewBufferFromString(
            @Const byte @NotNull [] proto, @Cast("size_t") long proto_len);

    public static native @NotNull TF_Buffer TF_NewBufferFromString(
            @Const @NotNull Pointer proto, @Cast("size_t") long proto_len);

    public static native @NotNull TF_Buffer TF_NewBuffer();

    public static native void TF_DeleteBuffer(@NotNull TF_Buffer buffer);

    public static native @Cast("size_t") long TF_DataTypeSize(@Cast("TF_DataType") int dt);

    public static native @Nullable TF_Tensor TF_NewTensor(
            @Cast("TF_DataType") int dtype,
            @Cast("const int64_t*") long @NotNull [] dims,
            int num_dims,
            @NotNull Pointer data,
            @Cast("size_t") long len,
            Callbacks.@NotNull TensorDeallocator deallocator,
            @Nullable Pointer deallocator_arg);

    public static native @Cast("size_t") long TF_TensorDefaultAlignment();

    public static native @Nullable TF_Tensor TF_AllocateTensor(
            @Cast("TF_DataType") int dtype,
            @Cast("const int64_t*") long @NotNull [] dims,
            int num_dims,
            @Cast("size_t") long len);

    public static native @Nullable TF_Tensor TF_TensorMaybeMove(@NotNull TF_Tensor tensor);

    public static native void TF_DeleteTensor(@NotNull TF_Tensor tensor);

    public static native @Cast("TF_DataType") int TF_TensorType(@Const @NotNull TF_Tensor tensor);

    public static native void TF_SetShape(
            @NotNull TF_Tensor tensor, @Cast("const int64_t*") long @NotNull [] dims, int num_dims);

    public static native int TF_NumDims(@Const @NotNull TF_Tensor tensor);

    public static native @Cast("int64_t") long TF_Dim(@Const @NotNull TF_Tensor tensor, int dim_index);

    public static native @Cast("size_t") long TF_TensorByteSize(@Const @NotNull TF_Tensor tensor);

    public static native @Nullable Pointer TF_TensorData(@Const @NotNull TF_Tensor tensor);

    public static native @Cast("int64_t") long TF_TensorElementCount(@Const @NotNull TF_Tensor tensor);

    public static native void TF_TensorBitcastFrom(
            @Const @NotNull TF_Tensor from,
            @Cast("TF_DataType") int type,
            @NotNull TF_Tensor to,
            @Cast("const int64_t*") long @NotNull [] new_dims,
            int num_new_dims,
            @NotNull TF_Status status);

    public static native @Cast("bool") boolean TF_TensorIsAligned(@Const @NotNull TF_Tensor tensor);

    public static native void TF_StringInit(@NotNull TF_TString t);

    public static native void TF_StringCopy(
            @NotNull TF_TString dst, @Cast("const char*") byte @NotNull [] src, @Cast("size_t") long size);

    public static native void TF_StringAssignView(
            @NotNull TF_TString dst, @Cast("const char*") @NotNull BytePointer src, @Cast("size_t") long size);

    public static native @Cast("const char*") @NotNull BytePointer TF_StringGetDataPointer(
            @Const @NotNull TF_TString tstr);

    public static native @Cast("size_t") long TF_StringGetSize(@Const @NotNull TF_TString tstr);

    public static native @Cast("size_t") long TF_StringGetCapacity(@Const @NotNull TF_TString str);

    public static native void TF_StringDealloc(@NotNull TF_TString tstr);

    public static native @NotNull String TF_Version();
}
