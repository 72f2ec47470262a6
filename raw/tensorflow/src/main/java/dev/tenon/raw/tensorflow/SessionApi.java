package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Sessions, SavedModels and device lists.
 *
 * <p>Ownership and thread safety are the C API's, and nothing is checked.
 */
@Properties(inherit = TensorFlowLibrary.class)
public final class SessionApi {
    static {
        TensorFlowLibrary.loadForClass();
    }

    private SessionApi() {}

    public static native @NotNull TF_SessionOptions TF_NewSessionOptions();

    public static native void TF_SetTarget(@NotNull TF_SessionOptions options, @NotNull String target);

    public static native void TF_SetConfig(
            @NotNull TF_SessionOptions options,
            @Const byte @NotNull [] proto,
            @Cast("size_t") long proto_len,
            @NotNull TF_Status status);

    public static native void TF_DeleteSessionOptions(@NotNull TF_SessionOptions options);

    public static native @Nullable TF_Session TF_NewSession(
            @NotNull TF_Graph graph, @Const @NotNull TF_SessionOptions opts, @NotNull TF_Status status);

    public static native @Nullable TF_Session TF_LoadSessionFromSavedModel(
            @Const @NotNull TF_SessionOptions session_options,
            @Const @Nullable TF_Buffer run_options,
            @NotNull String export_dir,
            @Cast("const char* const*") @NotNull PointerPointer<?> tags,
            int tags_len,
            @NotNull TF_Graph graph,
            @Nullable TF_Buffer meta_graph_def,
            @NotNull TF_Status status);

    public static native void TF_CloseSession(@NotNull TF_Session session, @NotNull TF_Status status);

    public static native void TF_DeleteSession(@NotNull TF_Session session, @NotNull TF_Status status);

    public static native void TF_SessionRun(
            @NotNull TF_Session session,
            @Const @Nullable TF_Buffer run_options,
            @Const @Nullable TF_Output inputs,
            @Cast("TF_Tensor* const*") @Nullable PointerPointer<?> input_values,
            int ninputs,
            @Const @Nullable TF_Output outputs,
            @Cast("TF_Tensor**") @Nullable PointerPointer<?> output_values,
            int noutputs,
            @Cast("const TF_Operation* const*") @Nullable PointerPointer<?> target_opers,
            int ntargets,
            @Nullable TF_Buffer run_metadata,
            @NotNull TF_Status status);

    public static native @Nullable TF_DeviceList TF_SessionListDevices(
            @NotNull TF_Session session, @NotNull TF_Status status);

    public static native void TF_DeleteDeviceList(@NotNull TF_DeviceList list);

    public static native int TF_DeviceListCount(@Const @NotNull TF_DeviceList list);

    public static native @Nullable String TF_DeviceListName(
            @Const @NotNull TF_DeviceList list, int index, @NotNull TF_Status status);

    public static native @Nullable String TF_DeviceListType(
            @Const @NotNull TF_DeviceList list, int index, @NotNull TF_Status status);

    public static native @Cast("int64_t") long TF_DeviceListMemoryBytes(
            @Const @NotNull TF_DeviceList list, int index, @NotNull TF_Status status);

    public static native @Cast("uint64_t") long TF_DeviceListIncarnation(
            @Const @NotNull TF_DeviceList list, int index, @NotNull TF_Status status);

    public static native void TF_ExtendSession(@NotNull TF_Session session, @NotNull TF_Status status);
}
