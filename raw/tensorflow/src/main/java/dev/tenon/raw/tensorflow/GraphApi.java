package dev.tenon.raw.tensorflow;

import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.annotation.ByVal;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.Properties;
import org.jetbrains.annotations.NotNull;
import org.jetbrains.annotations.Nullable;

/**
 * Building, importing, walking and differentiating graphs and functions.
 *
 * <p>Ownership and thread safety are the C API's, and nothing is checked.
 */
@Properties(inherit = TensorFlowLibrary.class)
public final class GraphApi {
    static {
        TensorFlowLibrary.loadForClass();
    }

    private GraphApi() {}

    public static native @NotNull TF_Graph TF_NewGraph();

    public static native void TF_DeleteGraph(@NotNull TF_Graph graph);

    public static native void TF_GraphSetTensorShape(
            @NotNull TF_Graph graph,
            @ByVal @NotNull TF_Output output,
            @Cast("const int64_t*") long @NotNull [] dims,
            int num_dims,
            @NotNull TF_Status status);

    public static native int TF_GraphGetTensorNumDims(
            @NotNull TF_Graph graph, @ByVal @NotNull TF_Output output, @NotNull TF_Status status);

    public static native void TF_GraphGetTensorShape(
            @NotNull TF_Graph graph,
            @ByVal @NotNull TF_Output output,
            @Cast("int64_t*") long @NotNull [] dims,
            int num_dims,
            @NotNull TF_Status status);

    public static native @NotNull TF_OperationDescription TF_NewOperation(
            @NotNull TF_Graph graph, @NotNull String op_type, @NotNull String oper_name);

    public static native void TF_SetDevice(@NotNull TF_OperationDescription desc, @NotNull String device);

    public static native void TF_AddInput(@NotNull TF_OperationDescription desc, @ByVal @NotNull TF_Output input);

    public static native void TF_AddInputList(
            @NotNull TF_OperationDescription desc, @Const @NotNull TF_Output inputs, int num_inputs);

    public static native void TF_AddControlInput(@NotNull TF_OperationDescription desc, @NotNull TF_Operation input);

    public static native void TF_ColocateWith(@NotNull TF_OperationDescription desc, @NotNull TF_Operation op);

    public static native @Nullable TF_Operation TF_FinishOperation(
            @NotNull TF_OperationDescription desc, @NotNull TF_Status status);

    public static native @NotNull String TF_OperationName(@NotNull TF_Operation oper);

    public static native @NotNull String TF_OperationOpType(@NotNull TF_Operation oper);

    public static native @NotNull String TF_OperationDevice(@NotNull TF_Operation oper);

    public static native int TF_OperationNumOutputs(@NotNull TF_Operation oper);

    public static native @Cast("TF_DataType") int TF_OperationOutputType(@ByVal @NotNull TF_Output oper_out);

    public static native int TF_OperationOutputListLength(
            @NotNull TF_Operation oper, @NotNull String arg_name, @NotNull TF_Status status);

    public static native int TF_OperationNumInputs(@NotNull TF_Operation oper);

    public static native @Cast("TF_DataType") int TF_OperationInputType(@ByVal @NotNull TF_Input oper_in);

    public static native int TF_OperationInputListLength(
            @NotNull TF_Operation oper, @NotNull String arg_name, @NotNull TF_Status status);

    public static native @ByVal @NotNull TF_Output TF_OperationInput(@ByVal @NotNull TF_Input oper_in);

    public static native void TF_OperationAllInputs(
            @NotNull TF_Operation oper, @NotNull TF_Output inputs, int max_inputs);

    public static native int TF_OperationOutputNumConsumers(@ByVal @NotNull TF_Output oper_out);

    public static native int TF_OperationOutputConsumers(
            @ByVal @NotNull TF_Output oper_out, @NotNull TF_Input consumers, int max_consumers);

    public static native int TF_OperationNumControlInputs(@NotNull TF_Operation oper);

    public static native int TF_OperationGetControlInputs(
            @NotNull TF_Operation oper,
            @Cast("TF_Operation**") @NotNull PointerPointer<?> control_inputs,
            int max_control_inputs);

    public static native int TF_OperationNumControlOutputs(@NotNull TF_Operation oper);

    public static native int TF_OperationGetControlOutputs(
            @NotNull TF_Operation oper,
            @Cast("TF_Operation**") @NotNull PointerPointer<?> control_outputs,
            int max_control_outputs);

    public static native @Nullable TF_Operation TF_GraphOperationByName(
            @NotNull TF_Graph graph, @NotNull String oper_name);

    public static native @Nullable TF_Operation TF_GraphNextOperation(
            @NotNull TF_Graph graph, @Cast("size_t*") long @NotNull [] pos);

    public static native void TF_GraphToGraphDef(
            @NotNull TF_Graph graph, @NotNull TF_Buffer output_graph_def, @NotNull TF_Status status);

    public static native void TF_GraphGetOpDef(
            @NotNull TF_Graph graph,
            @NotNull String op_name,
            @NotNull TF_Buffer output_op_def,
            @NotNull TF_Status status);

    public static native void TF_GraphVersions(
            @NotNull TF_Graph graph, @NotNull TF_Buffer output_version_def, @NotNull TF_Status status);

    public static native @NotNull TF_ImportGraphDefOptions TF_NewImportGraphDefOptions();

    public static native void TF_DeleteImportGraphDefOptions(@NotNull TF_ImportGraphDefOptions opts);

    public static native void TF_ImportGraphDefOptionsSetPrefix(
            @NotNull TF_ImportGraphDefOptions opts, @NotNull String prefix);

    public static native void TF_ImportGraphDefOptionsSetDefaultDevice(
            @NotNull TF_ImportGraphDefOptions opts, @NotNull String device);

    public static native void TF_ImportGraphDefOptionsSetUniquifyNames(
            @NotNull TF_ImportGraphDefOptions opts, boolean uniquify_names);

    public static native void TF_ImportGraphDefOptionsSetUniquifyPrefix(
            @NotNull TF_ImportGraphDefOptions opts, boolean uniquify_prefix);

    public static native void TF_ImportGraphDefOptionsAddInputMapping(
            @NotNull TF_ImportGraphDefOptions opts,
            @NotNull String src_name,
            int src_index,
            @ByVal @NotNull TF_Output dst);

    public static native void TF_ImportGraphDefOptionsRemapControlDependency(
            @NotNull TF_ImportGraphDefOptions opts, @NotNull String src_name, @NotNull TF_Operation dst);

    public static native void TF_ImportGraphDefOptionsAddControlDependency(
            @NotNull TF_ImportGraphDefOptions opts, @NotNull TF_Operation oper);

    public static native void TF_ImportGraphDefOptionsAddReturnOutput(
            @NotNull TF_ImportGraphDefOptions opts, @NotNull String oper_name, int index);

    public static native int TF_ImportGraphDefOptionsNumReturnOutputs(@Const @NotNull TF_ImportGraphDefOptions opts);

    public static native void TF_GraphImportGraphDefWithReturnOutputs(
            @NotNull TF_Graph graph,
            @Const @NotNull TF_Buffer graph_def,
            @Const @NotNull TF_ImportGraphDefOptions options,
            @NotNull TF_Output return_outputs,
            int num_return_outputs,
            @NotNull TF_Status status);

    public static native void TF_GraphImportGraphDef(
            @NotNull TF_Graph graph,
            @Const @NotNull TF_Buffer graph_def,
            @Const @NotNull TF_ImportGraphDefOptions options,
            @NotNull TF_Status status);

    public static native void TF_GraphCopyFunction(
            @NotNull TF_Graph g,
            @Const @NotNull TF_Function func,
            @Const @Nullable TF_Function grad,
            @NotNull TF_Status status);

    public static native int TF_GraphNumFunctions(@NotNull TF_Graph g);

    public static native int TF_GraphGetFunctions(
            @NotNull TF_Graph g,
            @Cast("TF_Function**") @NotNull PointerPointer<?> funcs,
            int max_func,
            @NotNull TF_Status status);

    public static native void TF_OperationToNodeDef(
            @NotNull TF_Operation oper, @NotNull TF_Buffer output_node_def, @NotNull TF_Status status);

    public static native void TF_AddGradients(
            @NotNull TF_Graph g,
            @NotNull TF_Output y,
            int ny,
            @NotNull TF_Output x,
            int nx,
            @Nullable TF_Output dx,
            @NotNull TF_Status status,
            @NotNull TF_Output dy);

    public static native void TF_AddGradientsWithPrefix(
            @NotNull TF_Graph g,
            @Nullable String prefix,
            @NotNull TF_Output y,
            int ny,
            @NotNull TF_Output x,
            int nx,
            @Nullable TF_Output dx,
            @NotNull TF_Status status,
            @NotNull TF_Output dy);

    public static native @Nullable TF_Function TF_GraphToFunction(
            @Const @NotNull TF_Graph fn_body,
            @NotNull String fn_name,
            boolean append_hash_to_fn_name,
            int num_opers,
            @Cast("const TF_Operation* const*") @Nullable PointerPointer<?> opers,
            int ninputs,
            @Const @Nullable TF_Output inputs,
            int noutputs,
            @Const @Nullable TF_Output outputs,
            @Cast("const char* const*") @Nullable PointerPointer<?> output_names,
            @Const @Nullable TF_FunctionOptions opts,
            @Nullable String description,
            @NotNull TF_Status status);

    public static native @Nullable TF_Function TF_GraphToFunctionWithControlOutputs(
            @Const @NotNull TF_Graph fn_body,
            @NotNull String fn_name,
            boolean append_hash_to_fn_name,
            int num_opers,
            @Cast("const TF_Operation* const*") @Nullable PointerPointer<?> opers,
            int ninputs,
            @Const @Nullable TF_Output inputs,
            int noutputs,
            @Const @Nullable TF_Output outputs,
            @Cast("const char* const*") @Nullable PointerPointer<?> output_names,
            int ncontrol_outputs,
            @Cast("const TF_Operation* const*") @Nullable PointerPointer<?> control_outputs,
            @Cast("const char* const*") @Nullable PointerPointer<?> control_output_names,
            @Const @Nullable TF_FunctionOptions opts,
            @Nullable String description,
            @NotNull TF_Status status);

    public static native @NotNull String TF_FunctionName(@NotNull TF_Function func);

    public static native void TF_FunctionToFunctionDef(
            @NotNull TF_Function func, @NotNull TF_Buffer output_func_def, @NotNull TF_Status status);

    public static native @Nullable TF_Function TF_FunctionImportFunctionDef(
            @Const byte @NotNull [] proto, @Cast("size_t") long proto_len, @NotNull TF_Status status);

    public static native void TF_FunctionSetAttrValueProto(
            @NotNull TF_Function func,
            @NotNull String attr_name,
            @Const byte @NotNull [] proto,
            @Cast("size_t") long proto_len,
            @NotNull TF_Status status);

    public static native void TF_FunctionGetAttrValueProto(
            @NotNull TF_Function func,
            @NotNull String attr_name,
            @NotNull TF_Buffer output_attr_value,
            @NotNull TF_Status status);

    public static native void TF_DeleteFunction(@NotNull TF_Function func);

    public static native boolean TF_TryEvaluateConstant(
            @NotNull TF_Graph graph,
            @ByVal @NotNull TF_Output output,
            @Cast("TF_Tensor**") @NotNull PointerPointer<?> result,
            @NotNull TF_Status status);

    public static native void TF_UpdateEdge(
            @NotNull TF_Graph graph,
            @ByVal @NotNull TF_Output new_src,
            @ByVal @NotNull TF_Input dst,
            @NotNull TF_Status status);

    public static native void TF_SetRequireShapeInferenceFns(@NotNull TF_Graph graph, @Cast("bool") boolean require);
}
