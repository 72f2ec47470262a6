package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.annotation.ByVal;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Registering kernels, and what a kernel can do while it is built and run.
 *
 * <p>Ownership and thread safety are the C API's, and nothing is checked.
 */
@Properties(inherit = TensorFlowLibrary.class)
public final class KernelApi {
    static {
        TensorFlowLibrary.loadForClass();
    }

    private KernelApi() {}

    public static native @NotNull TF_KernelBuilder TF_NewKernelBuilder(
            @NotNull String op_name,
            @NotNull String device_name,
            Callbacks.@Nullable KernelCreate create_func,
            Callbacks.@NotNull KernelCompute compute_func,
            Callbacks.@Nullable KernelDelete delete_func);

    public static native void TF_KernelBuilder_TypeConstraint(
            @NotNull TF_KernelBuilder kernel_builder,
            @NotNull String attr_name,
            @Cast("TF_DataType") int type,
            @NotNull TF_Status status);

    public static native void TF_KernelBuilder_HostMemory(
            @NotNull TF_KernelBuilder kernel_builder, @NotNull String arg_name);

    public static native void TF_KernelBuilder_Priority(@NotNull TF_KernelBuilder kernel_builder, int priority_number);

    public static native void TF_KernelBuilder_Label(@NotNull TF_KernelBuilder kernel_builder, @NotNull String label);

    public static native void TF_RegisterKernelBuilder(
            @NotNull String kernel_name, @NotNull TF_KernelBuilder builder, @NotNull TF_Status status);

    public static native void TF_DeleteKernelBuilder(@NotNull TF_KernelBuilder builder);

    public static native int TF_NumInputs(@NotNull TF_OpKernelContext ctx);

    public static native int TF_NumOutputs(@NotNull TF_OpKernelContext ctx);

    public static native void TF_GetInput(
            @NotNull TF_OpKernelContext ctx,
            int i,
            @Cast("TF_Tensor**") @NotNull PointerPointer<?> tensor,
            @NotNull TF_Status status);

    public static native @Cast("TF_DataType") int TF_InputDatatype(@NotNull TF_OpKernelContext ctx, int index);

    public static native void TF_SetOutput(
            @NotNull TF_OpKernelContext ctx, int i, @Const @NotNull TF_Tensor tensor, @NotNull TF_Status status);

    public static native @Nullable TF_Tensor TF_GetMutableOutput(
            @NotNull TF_OpKernelContext ctx, int i, @NotNull TF_Status status);

    public static native void TF_GetSerializedFunctionDefLibrary(
            @NotNull TF_OpKernelContext ctx,
            @NotNull TF_Buffer serialized_function_def_library,
            @NotNull TF_Status status);

    public static native void TF_GetSerializedConfigProto(
            @NotNull TF_OpKernelContext ctx, @NotNull TF_Buffer serialized_config_proto, @NotNull TF_Status status);

    public static native void TF_GetSerializedResourceHandleProto(
            @NotNull TF_OpKernelContext ctx,
            int i,
            @NotNull TF_Buffer serialized_resource_handle_proto,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_Failure(
            @NotNull TF_OpKernelConstruction ctx, @NotNull TF_Status status);

    public static native void TF_OpKernelContext_Failure(@NotNull TF_OpKernelContext ctx, @NotNull TF_Status status);

    public static native @Cast("TF_DataType") int TF_ExpectedOutputDataType(@NotNull TF_OpKernelContext ctx, int i);

    public static native @Cast("bool") boolean TF_IsHostMemoryInput(
            @NotNull TF_OpKernelContext ctx, int i, @NotNull TF_Status status);

    public static native @Cast("bool") boolean TF_IsHostMemoryOutput(
            @NotNull TF_OpKernelContext ctx, int i, @NotNull TF_Status status);

    public static native @Cast("int64_t") long TF_StepId(@NotNull TF_OpKernelContext ctx);

    public static native @Nullable TF_Buffer TF_OpKernelConstruction_GetNodeDef(
            @NotNull TF_OpKernelConstruction ctx, @NotNull TF_Status status);

    public static native @Cast("uint64_t") long TF_GetFrameId(@NotNull TF_OpKernelContext ctx);

    public static native @Cast("int64_t") long TF_GetIterId(@NotNull TF_OpKernelContext ctx);

    public static native @Cast("int64_t") long TF_GetStepId(@NotNull TF_OpKernelContext ctx);

    public static native int TF_GetDeviceId(@NotNull TF_OpKernelContext ctx);

    public static native @ByVal @NotNull TF_StringView TF_GetDeviceName(@NotNull TF_OpKernelContext ctx);

    public static native int TF_GetGraphDefVersion(@NotNull TF_OpKernelContext ctx);

    public static native @ByVal @NotNull TF_StringView TF_GetOpKernelName(@NotNull TF_OpKernelContext ctx);

    public static native @ByVal @NotNull TF_StringView TF_GetResourceMgrDefaultContainerName(
            @NotNull TF_OpKernelContext ctx);

    public static native @ByVal @NotNull TF_StringView TF_GetOpKernelRequestedInput(
            @NotNull TF_OpKernelContext ctx, @Cast("size_t") long index);

    public static native void TF_OpKernelConstruction_GetAttrSize(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("int32_t*") int @NotNull [] list_size,
            @Cast("int32_t*") int @NotNull [] total_size,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrType(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("TF_DataType*") int @NotNull [] val,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrInt32(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("int32_t*") int @NotNull [] val,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrInt64(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("int64_t*") long @NotNull [] val,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrFloat(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("float*") float @NotNull [] val,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrBool(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("TF_Bool*") byte @NotNull [] val,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrString(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("char*") byte @NotNull [] val,
            @Cast("size_t") long max_length,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrTensor(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("TF_Tensor**") @NotNull PointerPointer<?> val,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrTypeList(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("TF_DataType*") int @NotNull [] vals,
            int max_vals,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrInt32List(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("int32_t*") int @NotNull [] vals,
            int max_vals,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrInt64List(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("int64_t*") long @NotNull [] vals,
            int max_vals,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrFloatList(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("float*") float @NotNull [] vals,
            int max_vals,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrBoolList(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("TF_Bool*") byte @NotNull [] vals,
            int max_vals,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrStringList(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("char**") @NotNull PointerPointer<?> values,
            @Cast("size_t*") long @NotNull [] lengths,
            int max_values,
            @NotNull Pointer storage,
            @Cast("size_t") long storage_size,
            @NotNull TF_Status status);

    public static native void TF_OpKernelConstruction_GetAttrTensorList(
            @NotNull TF_OpKernelConstruction ctx,
            @NotNull String attr_name,
            @Cast("TF_Tensor**") @NotNull PointerPointer<?> vals,
            int max_values,
            @NotNull TF_Status status);

    public static native @Nullable TF_Buffer TF_OpKernelConstruction_GetAttrFunction(
            @NotNull TF_OpKernelConstruction ctx, @NotNull String attr_name, @NotNull TF_Status status);

    public static native @Cast("bool") boolean TF_OpKernelConstruction_HasAttr(
            @NotNull TF_OpKernelConstruction ctx, @NotNull String attr_name, @NotNull TF_Status status);

    public static native @ByVal @NotNull TF_StringView TF_OpKernelConstruction_GetName(
            @NotNull TF_OpKernelConstruction ctx);

    public static native @Nullable TF_Tensor TF_AllocateOutput(
            @NotNull TF_OpKernelContext context,
            int index,
            @Cast("TF_DataType") int dtype,
            @Cast("const int64_t*") long @NotNull [] dims,
            int num_dims,
            @Cast("size_t") long len,
            @NotNull TF_Status status);

    public static native @Nullable TF_Tensor TF_ForwardInputOrAllocateOutput(
            @NotNull TF_OpKernelContext context,
            @Cast("const int*") int @NotNull [] candidate_input_indices,
            int num_candidate_input_indices,
            int output_index,
            @Cast("const int64_t*") long @NotNull [] output_dims,
            int output_num_dims,
            @Cast("int*") int @NotNull [] forwarded_input,
            @NotNull TF_Status status);
}
