package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Eager contexts, handles and ops.
 *
 * <p>Ownership and thread safety are the C API's, and nothing is checked.
 */
@Properties(inherit = TensorFlowLibrary.class)
public final class EagerApi {
    static {
        TensorFlowLibrary.loadForClass();
    }

    private EagerApi() {}

    public static native @NotNull TFE_ContextOptions TFE_NewContextOptions();

    public static native void TFE_ContextOptionsSetConfig(
            @NotNull TFE_ContextOptions options,
            @Const byte @NotNull [] proto,
            @Cast("size_t") long proto_len,
            @NotNull TF_Status status);

    public static native void TFE_ContextOptionsSetAsync(@NotNull TFE_ContextOptions options, boolean enable);

    public static native void TFE_ContextOptionsSetDevicePlacementPolicy(
            @NotNull TFE_ContextOptions options, @Cast("TFE_ContextDevicePlacementPolicy") int policy);

    public static native void TFE_DeleteContextOptions(@NotNull TFE_ContextOptions options);

    public static native @Nullable TFE_Context TFE_NewContext(
            @Const @NotNull TFE_ContextOptions opts, @NotNull TF_Status status);

    public static native void TFE_DeleteContext(@NotNull TFE_Context ctx);

    public static native @Nullable TF_DeviceList TFE_ContextListDevices(
            @NotNull TFE_Context ctx, @NotNull TF_Status status);

    public static native void TFE_ContextClearCaches(@NotNull TFE_Context ctx);

    public static native void TFE_ContextSetThreadLocalDevicePlacementPolicy(
            @NotNull TFE_Context ctx, @Cast("TFE_ContextDevicePlacementPolicy") int policy);

    public static native @Cast("TFE_ContextDevicePlacementPolicy") int TFE_ContextGetDevicePlacementPolicy(
            @NotNull TFE_Context ctx);

    public static native @Nullable TFE_TensorHandle TFE_NewTensorHandle(
            @Const @NotNull TF_Tensor t, @NotNull TF_Status status);

    public static native void TFE_DeleteTensorHandle(@NotNull TFE_TensorHandle h);

    public static native @Cast("TF_DataType") int TFE_TensorHandleDataType(@NotNull TFE_TensorHandle h);

    public static native int TFE_TensorHandleNumDims(@NotNull TFE_TensorHandle h, @NotNull TF_Status status);

    public static native @Cast("int64_t") long TFE_TensorHandleNumElements(
            @NotNull TFE_TensorHandle h, @NotNull TF_Status status);

    public static native @Cast("int64_t") long TFE_TensorHandleDim(
            @NotNull TFE_TensorHandle h, int dim_index, @NotNull TF_Status status);

    public static native @Nullable String TFE_TensorHandleDeviceName(
            @NotNull TFE_TensorHandle h, @NotNull TF_Status status);

    public static native @Nullable String TFE_TensorHandleBackingDeviceName(
            @NotNull TFE_TensorHandle h, @NotNull TF_Status status);

    public static native @Nullable TFE_TensorHandle TFE_TensorHandleCopySharingTensor(
            @NotNull TFE_TensorHandle h, @NotNull TF_Status status);

    public static native @Nullable TF_Tensor TFE_TensorHandleResolve(
            @NotNull TFE_TensorHandle h, @NotNull TF_Status status);

    public static native @Nullable TFE_TensorHandle TFE_TensorHandleCopyToDevice(
            @NotNull TFE_TensorHandle h,
            @NotNull TFE_Context ctx,
            @NotNull String device_name,
            @NotNull TF_Status status);

    public static native @Nullable TFE_Op TFE_NewOp(
            @NotNull TFE_Context ctx, @NotNull String op_or_function_name, @NotNull TF_Status status);

    public static native void TFE_DeleteOp(@NotNull TFE_Op op);

    public static native @Nullable String TFE_OpGetName(@Const @NotNull TFE_Op op, @NotNull TF_Status status);

    public static native @Nullable TFE_Context TFE_OpGetContext(@Const @NotNull TFE_Op op, @NotNull TF_Status status);

    public static native void TFE_OpSetDevice(
            @NotNull TFE_Op op, @NotNull String device_name, @NotNull TF_Status status);

    public static native @Nullable String TFE_OpGetDevice(@Const @NotNull TFE_Op op, @NotNull TF_Status status);

    public static native void TFE_OpAddInput(
            @NotNull TFE_Op op, @NotNull TFE_TensorHandle input, @NotNull TF_Status status);

    public static native void TFE_OpAddInputList(
            @NotNull TFE_Op op,
            @Cast("TFE_TensorHandle**") @NotNull PointerPointer<?> inputs,
            int num_inputs,
            @NotNull TF_Status status);

    public static native int TFE_OpGetFlatInputCount(@Const @NotNull TFE_Op op, @NotNull TF_Status status);

    public static native @Nullable TFE_TensorHandle TFE_OpGetFlatInput(
            @Const @NotNull TFE_Op op, int index, @NotNull TF_Status status);

    public static native @Cast("TF_AttrType") int TFE_OpGetAttrType(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("unsigned char*") byte @NotNull [] is_list,
            @NotNull TF_Status status);

    public static native @Cast("TF_AttrType") int TFE_OpNameGetAttrType(
            @NotNull TFE_Context ctx,
            @NotNull String op_or_function_name,
            @NotNull String attr_name,
            @Cast("unsigned char*") byte @NotNull [] is_list,
            @NotNull TF_Status status);

    public static native void TFE_OpSetAttrString(
            @NotNull TFE_Op op, @NotNull String attr_name, @Const byte @NotNull [] value, @Cast("size_t") long length);

    public static native void TFE_OpSetAttrInt(
            @NotNull TFE_Op op, @NotNull String attr_name, @Cast("int64_t") long value);

    public static native void TFE_OpSetAttrFloat(@NotNull TFE_Op op, @NotNull String attr_name, float value);

    public static native void TFE_OpSetAttrBool(@NotNull TFE_Op op, @NotNull String attr_name, boolean value);

    public static native void TFE_OpSetAttrType(
            @NotNull TFE_Op op, @NotNull String attr_name, @Cast("TF_DataType") int value);

    public static native void TFE_OpSetAttrShape(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const int64_t*") long @NotNull [] dims,
            int num_dims,
            @NotNull TF_Status status);

    public static native void TFE_OpSetAttrFunction(
            @NotNull TFE_Op op, @NotNull String attr_name, @Const @NotNull TFE_Op value);

    public static native void TFE_OpSetAttrFunctionName(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const char*") byte @NotNull [] data,
            @Cast("size_t") long length);

    public static native void TFE_OpSetAttrTensor(
            @NotNull TFE_Op op, @NotNull String attr_name, @NotNull TF_Tensor tensor, @NotNull TF_Status status);

    public static native void TFE_OpSetAttrStringList(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const void* const*") @NotNull PointerPointer<?> values,
            @Cast("const size_t*") long @NotNull [] lengths,
            int num_values);

    public static native void TFE_OpSetAttrIntList(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const int64_t*") long @NotNull [] values,
            int num_values);

    public static native void TFE_OpSetAttrFloatList(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const float*") float @NotNull [] values,
            int num_values);

    public static native void TFE_OpSetAttrBoolList(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const unsigned char*") byte @NotNull [] values,
            int num_values);

    public static native void TFE_OpSetAttrTypeList(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const TF_DataType*") int @NotNull [] values,
            int num_values);

    public static native void TFE_OpSetAttrShapeList(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const int64_t**") @NotNull PointerPointer<?> dims,
            @Cast("const int*") int @NotNull [] num_dims,
            int num_values,
            @NotNull TF_Status status);

    public static native void TFE_OpSetAttrFunctionList(
            @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Cast("const TFE_Op**") @NotNull PointerPointer<?> value,
            int num_values);

    public static native int TFE_OpGetInputLength(
            @NotNull TFE_Op op, @NotNull String input_name, @NotNull TF_Status status);

    public static native int TFE_OpGetOutputLength(
            @NotNull TFE_Op op, @NotNull String output_name, @NotNull TF_Status status);

    public static native void TFE_Execute(
            @NotNull TFE_Op op,
            @Cast("TFE_TensorHandle**") @NotNull PointerPointer<?> retvals,
            @Cast("int*") int @NotNull [] num_retvals,
            @NotNull TF_Status status);

    public static native void TFE_ContextAddFunctionDef(
            @NotNull TFE_Context ctx,
            @Cast("const char*") byte @NotNull [] serialized_function_def,
            @Cast("size_t") long size,
            @NotNull TF_Status status);

    public static native void TFE_ContextAddFunction(
            @NotNull TFE_Context ctx, @NotNull TF_Function function, @NotNull TF_Status status);

    public static native void TFE_ContextRemoveFunction(
            @NotNull TFE_Context ctx, @NotNull String name, @NotNull TF_Status status);

    public static native boolean TFE_ContextHasFunction(@NotNull TFE_Context ctx, @NotNull String name);

    public static native void TFE_ContextEnableRunMetadata(@NotNull TFE_Context ctx);

    public static native void TFE_ContextDisableRunMetadata(@NotNull TFE_Context ctx);

    public static native void TFE_ContextExportRunMetadata(
            @NotNull TFE_Context ctx, @NotNull TF_Buffer buf, @NotNull TF_Status status);

    public static native void TFE_ContextStartStep(@NotNull TFE_Context ctx);

    public static native void TFE_ContextEndStep(@NotNull TFE_Context ctx);

    public static native void TFE_OpReset(
            @NotNull TFE_Op op_to_reset,
            @NotNull String op_or_function_name,
            @Nullable String raw_device_name,
            @NotNull TF_Status status);

    public static native @NotNull TFE_Executor TFE_NewExecutor(
            @Cast("bool") boolean is_async, @Cast("bool") boolean enable_streaming_enqueue, int in_flight_nodes_limit);

    public static native @NotNull TFE_CancellationManager TFE_NewCancellationManager();

    public static native void TFE_CancellationManagerStartCancel(@NotNull TFE_CancellationManager manager);

    public static native void TFE_DeleteCancellationManager(@NotNull TFE_CancellationManager manager);

    public static native void TFE_OpSetCancellationManager(
            @NotNull TFE_Op op, @NotNull TFE_CancellationManager manager, @NotNull TF_Status status);

    public static native void TFE_DeleteExecutor(@NotNull TFE_Executor executor);

    public static native @Cast("bool") boolean TFE_ExecutorIsAsync(@NotNull TFE_Executor executor);

    public static native void TFE_ExecutorWaitForAllPendingNodes(
            @NotNull TFE_Executor executor, @NotNull TF_Status status);

    public static native void TFE_ExecutorClearError(@NotNull TFE_Executor executor);

    public static native void TFE_ContextSetExecutorForThread(
            @NotNull TFE_Context context, @NotNull TFE_Executor executor);

    public static native @NotNull TFE_Executor TFE_ContextGetExecutorForThread(@NotNull TFE_Context context);

    public static native void TFE_OpSetAttrValueProto(
            @Const @NotNull TFE_Op op,
            @NotNull String attr_name,
            @Const byte @NotNull [] proto,
            @Cast("size_t") long proto_len,
            @NotNull TF_Status status);
}
