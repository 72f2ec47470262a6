package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.annotation.ByVal;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Op definitions, shape inference and op libraries.
 *
 * <p>Ownership and thread safety are the C API's, and nothing is checked.
 */
@Properties(inherit = TensorFlowLibrary.class)
public final class RegistryApi {
    static {
        TensorFlowLibrary.loadForClass();
    }

    private RegistryApi() {}

    /** Whether the oneDNN kernels are in use. A C++ function. */
    @Namespace("tensorflow")
    public static native @Cast("bool") boolean IsMKLEnabled();

    public static native @Nullable TF_Library TF_LoadLibrary(
            @NotNull String library_filename, @NotNull TF_Status status);

    public static native @ByVal @NotNull TF_Buffer TF_GetOpList(@NotNull TF_Library lib_handle);

    public static native void TF_DeleteLibraryHandle(@NotNull TF_Library lib_handle);

    public static native @NotNull TF_Buffer TF_GetAllOpList();

    public static native @Nullable TF_Buffer TF_GetAllRegisteredKernels(@NotNull TF_Status status);

    public static native @Nullable TF_Buffer TF_GetRegisteredKernelsForOp(
            @NotNull String name, @NotNull TF_Status status);

    public static native @NotNull TF_OpDefinitionBuilder TF_NewOpDefinitionBuilder(@NotNull String op_name);

    public static native void TF_RegisterOpDefinition(
            @NotNull TF_OpDefinitionBuilder builder, @NotNull TF_Status status);

    public static native void TF_DeleteOpDefinitionBuilder(@NotNull TF_OpDefinitionBuilder builder);

    public static native void TF_OpDefinitionBuilderAddAttr(
            @NotNull TF_OpDefinitionBuilder builder, @NotNull String attr_spec);

    public static native void TF_OpDefinitionBuilderAddInput(
            @NotNull TF_OpDefinitionBuilder builder, @NotNull String input_spec);

    public static native void TF_OpDefinitionBuilderAddOutput(
            @NotNull TF_OpDefinitionBuilder builder, @NotNull String output_spec);

    public static native void TF_OpDefinitionBuilderSetIsCommutative(
            @NotNull TF_OpDefinitionBuilder builder, @Cast("bool") boolean is_commutative);

    public static native void TF_OpDefinitionBuilderSetIsAggregate(
            @NotNull TF_OpDefinitionBuilder builder, @Cast("bool") boolean is_aggregate);

    public static native void TF_OpDefinitionBuilderSetIsStateful(
            @NotNull TF_OpDefinitionBuilder builder, @Cast("bool") boolean is_stateful);

    public static native void TF_OpDefinitionBuilderSetAllowsUninitializedInput(
            @NotNull TF_OpDefinitionBuilder builder, @Cast("bool") boolean allows_uninitialized_input);

    public static native void TF_OpDefinitionBuilderDeprecated(
            @NotNull TF_OpDefinitionBuilder builder, int version, @NotNull String explanation);

    public static native void TF_OpDefinitionBuilderSetShapeInferenceFunction(
            @NotNull TF_OpDefinitionBuilder builder, Callbacks.@NotNull ShapeInference shape_inference_func);

    public static native @Cast("int64_t") long TF_ShapeInferenceContextNumInputs(@NotNull TF_ShapeInferenceContext ctx);

    public static native @NotNull TF_ShapeHandle TF_NewShapeHandle();

    public static native void TF_ShapeInferenceContextGetInput(
            @NotNull TF_ShapeInferenceContext ctx, int i, @NotNull TF_ShapeHandle handle, @NotNull TF_Status status);

    public static native void TF_ShapeInferenceContextSetOutput(
            @NotNull TF_ShapeInferenceContext ctx, int i, @NotNull TF_ShapeHandle handle, @NotNull TF_Status status);

    public static native @NotNull TF_ShapeHandle TF_ShapeInferenceContextScalar(@NotNull TF_ShapeInferenceContext ctx);

    public static native @NotNull TF_ShapeHandle TF_ShapeInferenceContextVectorFromSize(
            @NotNull TF_ShapeInferenceContext ctx, @Cast("size_t") long size);

    public static native @NotNull TF_DimensionHandle TF_NewDimensionHandle();

    public static native void TF_ShapeInferenceContext_GetAttrType(
            @NotNull TF_ShapeInferenceContext ctx,
            @NotNull String attr_name,
            @Cast("TF_DataType*") int @NotNull [] val,
            @NotNull TF_Status status);

    public static native @Cast("int64_t") long TF_ShapeInferenceContextRank(
            @NotNull TF_ShapeInferenceContext ctx, @NotNull TF_ShapeHandle handle);

    public static native int TF_ShapeInferenceContextRankKnown(
            @NotNull TF_ShapeInferenceContext ctx, @NotNull TF_ShapeHandle handle);

    public static native void TF_ShapeInferenceContextWithRank(
            @NotNull TF_ShapeInferenceContext ctx,
            @NotNull TF_ShapeHandle handle,
            @Cast("int64_t") long rank,
            @NotNull TF_ShapeHandle result,
            @NotNull TF_Status status);

    public static native void TF_ShapeInferenceContextWithRankAtLeast(
            @NotNull TF_ShapeInferenceContext ctx,
            @NotNull TF_ShapeHandle handle,
            @Cast("int64_t") long rank,
            @NotNull TF_ShapeHandle result,
            @NotNull TF_Status status);

    public static native void TF_ShapeInferenceContextWithRankAtMost(
            @NotNull TF_ShapeInferenceContext ctx,
            @NotNull TF_ShapeHandle handle,
            @Cast("int64_t") long rank,
            @NotNull TF_ShapeHandle result,
            @NotNull TF_Status status);

    public static native void TF_ShapeInferenceContextDim(
            @NotNull TF_ShapeInferenceContext ctx,
            @NotNull TF_ShapeHandle shape_handle,
            @Cast("int64_t") long i,
            @NotNull TF_DimensionHandle result);

    public static native void TF_ShapeInferenceContextSubshape(
            @NotNull TF_ShapeInferenceContext ctx,
            @NotNull TF_ShapeHandle shape_handle,
            @Cast("int64_t") long start,
            @Cast("int64_t") long end,
            @NotNull TF_ShapeHandle result,
            @NotNull TF_Status status);

    public static native void TF_ShapeInferenceContextSetUnknownShape(
            @NotNull TF_ShapeInferenceContext ctx, @NotNull TF_Status status);

    public static native int TF_DimensionHandleValueKnown(@NotNull TF_DimensionHandle dim_handle);

    public static native @Cast("int64_t") long TF_DimensionHandleValue(@NotNull TF_DimensionHandle dim_handle);

    public static native void TF_ShapeInferenceContextConcatenateShapes(
            @NotNull TF_ShapeInferenceContext ctx,
            @NotNull TF_ShapeHandle first,
            @NotNull TF_ShapeHandle second,
            @NotNull TF_ShapeHandle result,
            @NotNull TF_Status status);

    public static native void TF_DeleteShapeHandle(@NotNull TF_ShapeHandle handle);

    public static native void TF_DeleteDimensionHandle(@NotNull TF_DimensionHandle handle);

    public static native int TF_OpIsStateful(@NotNull String op_type, @NotNull TF_Status status);
}
