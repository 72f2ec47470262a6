// The functions of TensorFlow's C API that Tenon binds, grouped as the Java classes are. The upstream jars have no
// headers; check-headers.sh compares these declarations with the real ones.
#pragma once

extern "C" {

// CoreApi
TF_Status* TF_NewStatus();
void TF_DeleteStatus(TF_Status*);
void TF_SetStatus(TF_Status*, TF_Code, const char*);
TF_Code TF_GetCode(const TF_Status*);
const char* TF_Message(const TF_Status*);
TF_Buffer* TF_NewBufferFromString(const void*, size_t);
TF_Buffer* TF_NewBuffer();
void TF_DeleteBuffer(TF_Buffer*);
size_t TF_DataTypeSize(TF_DataType);
TF_Tensor* TF_NewTensor(TF_DataType, const int64_t*, int, void*, size_t, void (*)(void*, size_t, void*), void*);
size_t TF_TensorDefaultAlignment();
TF_Tensor* TF_AllocateTensor(TF_DataType, const int64_t*, int, size_t);
TF_Tensor* TF_TensorMaybeMove(TF_Tensor*);
void TF_DeleteTensor(TF_Tensor*);
TF_DataType TF_TensorType(const TF_Tensor*);
void TF_SetShape(TF_Tensor*, const int64_t*, int);
int TF_NumDims(const TF_Tensor*);
int64_t TF_Dim(const TF_Tensor*, int);
size_t TF_TensorByteSize(const TF_Tensor*);
void* TF_TensorData(const TF_Tensor*);
int64_t TF_TensorElementCount(const TF_Tensor*);
void TF_TensorBitcastFrom(const TF_Tensor*, TF_DataType, TF_Tensor*, const int64_t*, int, TF_Status*);
bool TF_TensorIsAligned(const TF_Tensor*);
void TF_StringInit(TF_TString*);
void TF_StringCopy(TF_TString*, const char*, size_t);
void TF_StringAssignView(TF_TString*, const char*, size_t);
const char* TF_StringGetDataPointer(const TF_TString*);
size_t TF_StringGetSize(const TF_TString*);
size_t TF_StringGetCapacity(const TF_TString*);
void TF_StringDealloc(TF_TString*);
const char* TF_Version();

// GraphApi
TF_Graph* TF_NewGraph();
void TF_DeleteGraph(TF_Graph*);
void TF_GraphSetTensorShape(TF_Graph*, TF_Output, const int64_t*, int, TF_Status*);
int TF_GraphGetTensorNumDims(TF_Graph*, TF_Output, TF_Status*);
void TF_GraphGetTensorShape(TF_Graph*, TF_Output, int64_t*, int, TF_Status*);
TF_OperationDescription* TF_NewOperation(TF_Graph*, const char*, const char*);
void TF_SetDevice(TF_OperationDescription*, const char*);
void TF_AddInput(TF_OperationDescription*, TF_Output);
void TF_AddInputList(TF_OperationDescription*, const TF_Output*, int);
void TF_AddControlInput(TF_OperationDescription*, TF_Operation*);
void TF_ColocateWith(TF_OperationDescription*, TF_Operation*);
TF_Operation* TF_FinishOperation(TF_OperationDescription*, TF_Status*);
const char* TF_OperationName(TF_Operation*);
const char* TF_OperationOpType(TF_Operation*);
const char* TF_OperationDevice(TF_Operation*);
int TF_OperationNumOutputs(TF_Operation*);
TF_DataType TF_OperationOutputType(TF_Output);
int TF_OperationOutputListLength(TF_Operation*, const char*, TF_Status*);
int TF_OperationNumInputs(TF_Operation*);
TF_DataType TF_OperationInputType(TF_Input);
int TF_OperationInputListLength(TF_Operation*, const char*, TF_Status*);
TF_Output TF_OperationInput(TF_Input);
void TF_OperationAllInputs(TF_Operation*, TF_Output*, int);
int TF_OperationOutputNumConsumers(TF_Output);
int TF_OperationOutputConsumers(TF_Output, TF_Input*, int);
int TF_OperationNumControlInputs(TF_Operation*);
int TF_OperationGetControlInputs(TF_Operation*, TF_Operation**, int);
int TF_OperationNumControlOutputs(TF_Operation*);
int TF_OperationGetControlOutputs(TF_Operation*, TF_Operation**, int);
TF_Operation* TF_GraphOperationByName(TF_Graph*, const char*);
TF_Operation* TF_GraphNextOperation(TF_Graph*, size_t*);
void TF_GraphToGraphDef(TF_Graph*, TF_Buffer*, TF_Status*);
void TF_GraphGetOpDef(TF_Graph*, const char*, TF_Buffer*, TF_Status*);
void TF_GraphVersions(TF_Graph*, TF_Buffer*, TF_Status*);
TF_ImportGraphDefOptions* TF_NewImportGraphDefOptions();
void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions*);
void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions*, const char*);
void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions*, const char*);
void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions*, unsigned char);
void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions*, unsigned char);
void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions*, const char*, int, TF_Output);
void TF_ImportGraphDefOptionsRemapControlDependency(TF_ImportGraphDefOptions*, const char*, TF_Operation*);
void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions*, TF_Operation*);
void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions*, const char*, int);
int TF_ImportGraphDefOptionsNumReturnOutputs(const TF_ImportGraphDefOptions*);
void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph*, const TF_Buffer*, const TF_ImportGraphDefOptions*, TF_Output*,
    int, TF_Status*);
void TF_GraphImportGraphDef(TF_Graph*, const TF_Buffer*, const TF_ImportGraphDefOptions*, TF_Status*);
void TF_GraphCopyFunction(TF_Graph*, const TF_Function*, const TF_Function*, TF_Status*);
int TF_GraphNumFunctions(TF_Graph*);
int TF_GraphGetFunctions(TF_Graph*, TF_Function**, int, TF_Status*);
void TF_OperationToNodeDef(TF_Operation*, TF_Buffer*, TF_Status*);
void TF_AddGradients(TF_Graph*, TF_Output*, int, TF_Output*, int, TF_Output*, TF_Status*, TF_Output*);
void TF_AddGradientsWithPrefix(TF_Graph*, const char*, TF_Output*, int, TF_Output*, int, TF_Output*, TF_Status*,
    TF_Output*);
TF_Function* TF_GraphToFunction(const TF_Graph*, const char*, unsigned char, int, const TF_Operation* const*, int, const
    TF_Output*, int, const TF_Output*, const char* const*, const TF_FunctionOptions*, const char*, TF_Status*);
TF_Function* TF_GraphToFunctionWithControlOutputs(const TF_Graph*, const char*, unsigned char, int, const TF_Operation*
    const*, int, const TF_Output*, int, const TF_Output*, const char* const*, int, const TF_Operation* const*, const
    char* const*, const TF_FunctionOptions*, const char*, TF_Status*);
const char* TF_FunctionName(TF_Function*);
void TF_FunctionToFunctionDef(TF_Function*, TF_Buffer*, TF_Status*);
TF_Function* TF_FunctionImportFunctionDef(const void*, size_t, TF_Status*);
void TF_FunctionSetAttrValueProto(TF_Function*, const char*, const void*, size_t, TF_Status*);
void TF_FunctionGetAttrValueProto(TF_Function*, const char*, TF_Buffer*, TF_Status*);
void TF_DeleteFunction(TF_Function*);
unsigned char TF_TryEvaluateConstant(TF_Graph*, TF_Output, TF_Tensor**, TF_Status*);
void TF_UpdateEdge(TF_Graph*, TF_Output, TF_Input, TF_Status*);
void TF_SetRequireShapeInferenceFns(TF_Graph*, bool);

// AttributeApi
void TF_SetAttrString(TF_OperationDescription*, const char*, const void*, size_t);
void TF_SetAttrStringList(TF_OperationDescription*, const char*, const void* const*, const size_t*, int);
void TF_SetAttrInt(TF_OperationDescription*, const char*, int64_t);
void TF_SetAttrIntList(TF_OperationDescription*, const char*, const int64_t*, int);
void TF_SetAttrFloat(TF_OperationDescription*, const char*, float);
void TF_SetAttrFloatList(TF_OperationDescription*, const char*, const float*, int);
void TF_SetAttrBool(TF_OperationDescription*, const char*, unsigned char);
void TF_SetAttrBoolList(TF_OperationDescription*, const char*, const unsigned char*, int);
void TF_SetAttrType(TF_OperationDescription*, const char*, TF_DataType);
void TF_SetAttrTypeList(TF_OperationDescription*, const char*, const TF_DataType*, int);
void TF_SetAttrPlaceholder(TF_OperationDescription*, const char*, const char*);
void TF_SetAttrFuncName(TF_OperationDescription*, const char*, const char*, size_t);
void TF_SetAttrShape(TF_OperationDescription*, const char*, const int64_t*, int);
void TF_SetAttrShapeList(TF_OperationDescription*, const char*, const int64_t* const*, const int*, int);
void TF_SetAttrTensorShapeProto(TF_OperationDescription*, const char*, const void*, size_t, TF_Status*);
void TF_SetAttrTensorShapeProtoList(TF_OperationDescription*, const char*, const void* const*, const size_t*, int,
    TF_Status*);
void TF_SetAttrTensor(TF_OperationDescription*, const char*, TF_Tensor*, TF_Status*);
void TF_SetAttrTensorList(TF_OperationDescription*, const char*, TF_Tensor* const*, int, TF_Status*);
void TF_SetAttrValueProto(TF_OperationDescription*, const char*, const void*, size_t, TF_Status*);
TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation*, const char*, TF_Status*);
void TF_OperationGetAttrString(TF_Operation*, const char*, void*, size_t, TF_Status*);
void TF_OperationGetAttrStringList(TF_Operation*, const char*, void**, size_t*, int, void*, size_t, TF_Status*);
void TF_OperationGetAttrInt(TF_Operation*, const char*, int64_t*, TF_Status*);
void TF_OperationGetAttrIntList(TF_Operation*, const char*, int64_t*, int, TF_Status*);
void TF_OperationGetAttrFloat(TF_Operation*, const char*, float*, TF_Status*);
void TF_OperationGetAttrFloatList(TF_Operation*, const char*, float*, int, TF_Status*);
void TF_OperationGetAttrBool(TF_Operation*, const char*, unsigned char*, TF_Status*);
void TF_OperationGetAttrBoolList(TF_Operation*, const char*, unsigned char*, int, TF_Status*);
void TF_OperationGetAttrType(TF_Operation*, const char*, TF_DataType*, TF_Status*);
void TF_OperationGetAttrTypeList(TF_Operation*, const char*, TF_DataType*, int, TF_Status*);
void TF_OperationGetAttrShape(TF_Operation*, const char*, int64_t*, int, TF_Status*);
void TF_OperationGetAttrShapeList(TF_Operation*, const char*, int64_t**, int*, int, int64_t*, int, TF_Status*);
void TF_OperationGetAttrTensorShapeProto(TF_Operation*, const char*, TF_Buffer*, TF_Status*);
void TF_OperationGetAttrTensorShapeProtoList(TF_Operation*, const char*, TF_Buffer**, int, TF_Status*);
void TF_OperationGetAttrTensor(TF_Operation*, const char*, TF_Tensor**, TF_Status*);
void TF_OperationGetAttrTensorList(TF_Operation*, const char*, TF_Tensor**, int, TF_Status*);
void TF_OperationGetAttrValueProto(TF_Operation*, const char*, TF_Buffer*, TF_Status*);
int TF_OperationGetNumAttrs(TF_Operation*);
int TF_OperationGetAttrNameLength(TF_Operation*, int);
void TF_OperationGetAttrName(TF_Operation*, int, char*, TF_Status*);

// SessionApi
TF_SessionOptions* TF_NewSessionOptions();
void TF_SetTarget(TF_SessionOptions*, const char*);
void TF_SetConfig(TF_SessionOptions*, const void*, size_t, TF_Status*);
void TF_DeleteSessionOptions(TF_SessionOptions*);
TF_Session* TF_NewSession(TF_Graph*, const TF_SessionOptions*, TF_Status*);
TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions*, const TF_Buffer*, const char*, const char* const*,
    int, TF_Graph*, TF_Buffer*, TF_Status*);
void TF_CloseSession(TF_Session*, TF_Status*);
void TF_DeleteSession(TF_Session*, TF_Status*);
void TF_SessionRun(TF_Session*, const TF_Buffer*, const TF_Output*, TF_Tensor* const*, int, const TF_Output*,
    TF_Tensor**, int, const TF_Operation* const*, int, TF_Buffer*, TF_Status*);
TF_DeviceList* TF_SessionListDevices(TF_Session*, TF_Status*);
void TF_DeleteDeviceList(TF_DeviceList*);
int TF_DeviceListCount(const TF_DeviceList*);
const char* TF_DeviceListName(const TF_DeviceList*, int, TF_Status*);
const char* TF_DeviceListType(const TF_DeviceList*, int, TF_Status*);
int64_t TF_DeviceListMemoryBytes(const TF_DeviceList*, int, TF_Status*);
uint64_t TF_DeviceListIncarnation(const TF_DeviceList*, int, TF_Status*);
void TF_ExtendSession(TF_Session*, TF_Status*);

// EagerApi
TFE_ContextOptions* TFE_NewContextOptions();
void TFE_ContextOptionsSetConfig(TFE_ContextOptions*, const void*, size_t, TF_Status*);
void TFE_ContextOptionsSetAsync(TFE_ContextOptions*, unsigned char);
void TFE_ContextOptionsSetDevicePlacementPolicy(TFE_ContextOptions*, TFE_ContextDevicePlacementPolicy);
void TFE_DeleteContextOptions(TFE_ContextOptions*);
TFE_Context* TFE_NewContext(const TFE_ContextOptions*, TF_Status*);
void TFE_DeleteContext(TFE_Context*);
TF_DeviceList* TFE_ContextListDevices(TFE_Context*, TF_Status*);
void TFE_ContextClearCaches(TFE_Context*);
void TFE_ContextSetThreadLocalDevicePlacementPolicy(TFE_Context*, TFE_ContextDevicePlacementPolicy);
TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(TFE_Context*);
TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor*, TF_Status*);
void TFE_DeleteTensorHandle(TFE_TensorHandle*);
TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle*);
int TFE_TensorHandleNumDims(TFE_TensorHandle*, TF_Status*);
int64_t TFE_TensorHandleNumElements(TFE_TensorHandle*, TF_Status*);
int64_t TFE_TensorHandleDim(TFE_TensorHandle*, int, TF_Status*);
const char* TFE_TensorHandleDeviceName(TFE_TensorHandle*, TF_Status*);
const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle*, TF_Status*);
TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle*, TF_Status*);
TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle*, TF_Status*);
TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle*, TFE_Context*, const char*, TF_Status*);
TFE_Op* TFE_NewOp(TFE_Context*, const char*, TF_Status*);
void TFE_DeleteOp(TFE_Op*);
const char* TFE_OpGetName(const TFE_Op*, TF_Status*);
TFE_Context* TFE_OpGetContext(const TFE_Op*, TF_Status*);
void TFE_OpSetDevice(TFE_Op*, const char*, TF_Status*);
const char* TFE_OpGetDevice(const TFE_Op*, TF_Status*);
void TFE_OpAddInput(TFE_Op*, TFE_TensorHandle*, TF_Status*);
void TFE_OpAddInputList(TFE_Op*, TFE_TensorHandle**, int, TF_Status*);
int TFE_OpGetFlatInputCount(const TFE_Op*, TF_Status*);
TFE_TensorHandle* TFE_OpGetFlatInput(const TFE_Op*, int, TF_Status*);
TF_AttrType TFE_OpGetAttrType(TFE_Op*, const char*, unsigned char*, TF_Status*);
TF_AttrType TFE_OpNameGetAttrType(TFE_Context*, const char*, const char*, unsigned char*, TF_Status*);
void TFE_OpSetAttrString(TFE_Op*, const char*, const void*, size_t);
void TFE_OpSetAttrInt(TFE_Op*, const char*, int64_t);
void TFE_OpSetAttrFloat(TFE_Op*, const char*, float);
void TFE_OpSetAttrBool(TFE_Op*, const char*, unsigned char);
void TFE_OpSetAttrType(TFE_Op*, const char*, TF_DataType);
void TFE_OpSetAttrShape(TFE_Op*, const char*, const int64_t*, int, TF_Status*);
void TFE_OpSetAttrFunction(TFE_Op*, const char*, const TFE_Op*);
void TFE_OpSetAttrFunctionName(TFE_Op*, const char*, const char*, size_t);
void TFE_OpSetAttrTensor(TFE_Op*, const char*, TF_Tensor*, TF_Status*);
void TFE_OpSetAttrStringList(TFE_Op*, const char*, const void* const*, const size_t*, int);
void TFE_OpSetAttrIntList(TFE_Op*, const char*, const int64_t*, int);
void TFE_OpSetAttrFloatList(TFE_Op*, const char*, const float*, int);
void TFE_OpSetAttrBoolList(TFE_Op*, const char*, const unsigned char*, int);
void TFE_OpSetAttrTypeList(TFE_Op*, const char*, const TF_DataType*, int);
void TFE_OpSetAttrShapeList(TFE_Op*, const char*, const int64_t**, const int*, int, TF_Status*);
void TFE_OpSetAttrFunctionList(TFE_Op*, const char*, const TFE_Op**, int);
int TFE_OpGetInputLength(TFE_Op*, const char*, TF_Status*);
int TFE_OpGetOutputLength(TFE_Op*, const char*, TF_Status*);
void TFE_Execute(TFE_Op*, TFE_TensorHandle**, int*, TF_Status*);
void TFE_ContextAddFunctionDef(TFE_Context*, const char*, size_t, TF_Status*);
void TFE_ContextAddFunction(TFE_Context*, TF_Function*, TF_Status*);
void TFE_ContextRemoveFunction(TFE_Context*, const char*, TF_Status*);
unsigned char TFE_ContextHasFunction(TFE_Context*, const char*);
void TFE_ContextEnableRunMetadata(TFE_Context*);
void TFE_ContextDisableRunMetadata(TFE_Context*);
void TFE_ContextExportRunMetadata(TFE_Context*, TF_Buffer*, TF_Status*);
void TFE_ContextStartStep(TFE_Context*);
void TFE_ContextEndStep(TFE_Context*);
void TFE_OpReset(TFE_Op*, const char*, const char*, TF_Status*);
TFE_Executor* TFE_NewExecutor(bool, bool, int);
TFE_CancellationManager* TFE_NewCancellationManager();
void TFE_CancellationManagerStartCancel(TFE_CancellationManager*);
void TFE_DeleteCancellationManager(TFE_CancellationManager*);
void TFE_OpSetCancellationManager(TFE_Op*, TFE_CancellationManager*, TF_Status*);
void TFE_DeleteExecutor(TFE_Executor*);
bool TFE_ExecutorIsAsync(TFE_Executor*);
void TFE_ExecutorWaitForAllPendingNodes(TFE_Executor*, TF_Status*);
void TFE_ExecutorClearError(TFE_Executor*);
void TFE_ContextSetExecutorForThread(TFE_Context*, TFE_Executor*);
TFE_Executor* TFE_ContextGetExecutorForThread(TFE_Context*);
void TFE_OpSetAttrValueProto(const TFE_Op*, const char*, const void*, size_t, TF_Status*);

// RegistryApi
TF_Library* TF_LoadLibrary(const char*, TF_Status*);
TF_Buffer TF_GetOpList(TF_Library*);
void TF_DeleteLibraryHandle(TF_Library*);
TF_Buffer* TF_GetAllOpList();
TF_Buffer* TF_GetAllRegisteredKernels(TF_Status*);
TF_Buffer* TF_GetRegisteredKernelsForOp(const char*, TF_Status*);
TF_OpDefinitionBuilder* TF_NewOpDefinitionBuilder(const char*);
void TF_RegisterOpDefinition(TF_OpDefinitionBuilder*, TF_Status*);
void TF_DeleteOpDefinitionBuilder(TF_OpDefinitionBuilder*);
void TF_OpDefinitionBuilderAddAttr(TF_OpDefinitionBuilder*, const char*);
void TF_OpDefinitionBuilderAddInput(TF_OpDefinitionBuilder*, const char*);
void TF_OpDefinitionBuilderAddOutput(TF_OpDefinitionBuilder*, const char*);
void TF_OpDefinitionBuilderSetIsCommutative(TF_OpDefinitionBuilder*, bool);
void TF_OpDefinitionBuilderSetIsAggregate(TF_OpDefinitionBuilder*, bool);
void TF_OpDefinitionBuilderSetIsStateful(TF_OpDefinitionBuilder*, bool);
void TF_OpDefinitionBuilderSetAllowsUninitializedInput(TF_OpDefinitionBuilder*, bool);
void TF_OpDefinitionBuilderDeprecated(TF_OpDefinitionBuilder*, int, const char*);
void TF_OpDefinitionBuilderSetShapeInferenceFunction(TF_OpDefinitionBuilder*, void (*)(TF_ShapeInferenceContext*,
    TF_Status*));
int64_t TF_ShapeInferenceContextNumInputs(TF_ShapeInferenceContext*);
TF_ShapeHandle* TF_NewShapeHandle();
void TF_ShapeInferenceContextGetInput(TF_ShapeInferenceContext*, int, TF_ShapeHandle*, TF_Status*);
void TF_ShapeInferenceContextSetOutput(TF_ShapeInferenceContext*, int, TF_ShapeHandle*, TF_Status*);
TF_ShapeHandle* TF_ShapeInferenceContextScalar(TF_ShapeInferenceContext*);
TF_ShapeHandle* TF_ShapeInferenceContextVectorFromSize(TF_ShapeInferenceContext*, size_t);
TF_DimensionHandle* TF_NewDimensionHandle();
void TF_ShapeInferenceContext_GetAttrType(TF_ShapeInferenceContext*, const char*, TF_DataType*, TF_Status*);
int64_t TF_ShapeInferenceContextRank(TF_ShapeInferenceContext*, TF_ShapeHandle*);
int TF_ShapeInferenceContextRankKnown(TF_ShapeInferenceContext*, TF_ShapeHandle*);
void TF_ShapeInferenceContextWithRank(TF_ShapeInferenceContext*, TF_ShapeHandle*, int64_t, TF_ShapeHandle*, TF_Status*);
void TF_ShapeInferenceContextWithRankAtLeast(TF_ShapeInferenceContext*, TF_ShapeHandle*, int64_t, TF_ShapeHandle*,
    TF_Status*);
void TF_ShapeInferenceContextWithRankAtMost(TF_ShapeInferenceContext*, TF_ShapeHandle*, int64_t, TF_ShapeHandle*,
    TF_Status*);
void TF_ShapeInferenceContextDim(TF_ShapeInferenceContext*, TF_ShapeHandle*, int64_t, TF_DimensionHandle*);
void TF_ShapeInferenceContextSubshape(TF_ShapeInferenceContext*, TF_ShapeHandle*, int64_t, int64_t, TF_ShapeHandle*,
    TF_Status*);
void TF_ShapeInferenceContextSetUnknownShape(TF_ShapeInferenceContext*, TF_Status*);
int TF_DimensionHandleValueKnown(TF_DimensionHandle*);
int64_t TF_DimensionHandleValue(TF_DimensionHandle*);
void TF_ShapeInferenceContextConcatenateShapes(TF_ShapeInferenceContext*, TF_ShapeHandle*, TF_ShapeHandle*,
    TF_ShapeHandle*, TF_Status*);
void TF_DeleteShapeHandle(TF_ShapeHandle*);
void TF_DeleteDimensionHandle(TF_DimensionHandle*);
int TF_OpIsStateful(const char*, TF_Status*);

// KernelApi
TF_KernelBuilder* TF_NewKernelBuilder(const char*, const char*, void* (*)(TF_OpKernelConstruction*), void (*)(void*,
    TF_OpKernelContext*), void (*)(void*));
void TF_KernelBuilder_TypeConstraint(TF_KernelBuilder*, const char*, TF_DataType, TF_Status*);
void TF_KernelBuilder_HostMemory(TF_KernelBuilder*, const char*);
void TF_KernelBuilder_Priority(TF_KernelBuilder*, int32_t);
void TF_KernelBuilder_Label(TF_KernelBuilder*, const char*);
void TF_RegisterKernelBuilder(const char*, TF_KernelBuilder*, TF_Status*);
void TF_DeleteKernelBuilder(TF_KernelBuilder*);
int TF_NumInputs(TF_OpKernelContext*);
int TF_NumOutputs(TF_OpKernelContext*);
void TF_GetInput(TF_OpKernelContext*, int, TF_Tensor**, TF_Status*);
TF_DataType TF_InputDatatype(TF_OpKernelContext*, int);
void TF_SetOutput(TF_OpKernelContext*, int, const TF_Tensor*, TF_Status*);
TF_Tensor* TF_GetMutableOutput(TF_OpKernelContext*, int, TF_Status*);
void TF_GetSerializedFunctionDefLibrary(TF_OpKernelContext*, TF_Buffer*, TF_Status*);
void TF_GetSerializedConfigProto(TF_OpKernelContext*, TF_Buffer*, TF_Status*);
void TF_GetSerializedResourceHandleProto(TF_OpKernelContext*, int, TF_Buffer*, TF_Status*);
void TF_OpKernelConstruction_Failure(TF_OpKernelConstruction*, TF_Status*);
void TF_OpKernelContext_Failure(TF_OpKernelContext*, TF_Status*);
TF_DataType TF_ExpectedOutputDataType(TF_OpKernelContext*, int);
bool TF_IsHostMemoryInput(TF_OpKernelContext*, int, TF_Status*);
bool TF_IsHostMemoryOutput(TF_OpKernelContext*, int, TF_Status*);
int64_t TF_StepId(TF_OpKernelContext*);
TF_Buffer* TF_OpKernelConstruction_GetNodeDef(TF_OpKernelConstruction*, TF_Status*);
uint64_t TF_GetFrameId(TF_OpKernelContext*);
int64_t TF_GetIterId(TF_OpKernelContext*);
int64_t TF_GetStepId(TF_OpKernelContext*);
int TF_GetDeviceId(TF_OpKernelContext*);
TF_StringView TF_GetDeviceName(TF_OpKernelContext*);
int TF_GetGraphDefVersion(TF_OpKernelContext*);
TF_StringView TF_GetOpKernelName(TF_OpKernelContext*);
TF_StringView TF_GetResourceMgrDefaultContainerName(TF_OpKernelContext*);
TF_StringView TF_GetOpKernelRequestedInput(TF_OpKernelContext*, size_t);
void TF_OpKernelConstruction_GetAttrSize(TF_OpKernelConstruction*, const char*, int32_t*, int32_t*, TF_Status*);
void TF_OpKernelConstruction_GetAttrType(TF_OpKernelConstruction*, const char*, TF_DataType*, TF_Status*);
void TF_OpKernelConstruction_GetAttrInt32(TF_OpKernelConstruction*, const char*, int32_t*, TF_Status*);
void TF_OpKernelConstruction_GetAttrInt64(TF_OpKernelConstruction*, const char*, int64_t*, TF_Status*);
void TF_OpKernelConstruction_GetAttrFloat(TF_OpKernelConstruction*, const char*, float*, TF_Status*);
void TF_OpKernelConstruction_GetAttrBool(TF_OpKernelConstruction*, const char*, TF_Bool*, TF_Status*);
void TF_OpKernelConstruction_GetAttrString(TF_OpKernelConstruction*, const char*, char*, size_t, TF_Status*);
void TF_OpKernelConstruction_GetAttrTensor(TF_OpKernelConstruction*, const char*, TF_Tensor**, TF_Status*);
void TF_OpKernelConstruction_GetAttrTypeList(TF_OpKernelConstruction*, const char*, TF_DataType*, int, TF_Status*);
void TF_OpKernelConstruction_GetAttrInt32List(TF_OpKernelConstruction*, const char*, int32_t*, int, TF_Status*);
void TF_OpKernelConstruction_GetAttrInt64List(TF_OpKernelConstruction*, const char*, int64_t*, int, TF_Status*);
void TF_OpKernelConstruction_GetAttrFloatList(TF_OpKernelConstruction*, const char*, float*, int, TF_Status*);
void TF_OpKernelConstruction_GetAttrBoolList(TF_OpKernelConstruction*, const char*, TF_Bool*, int, TF_Status*);
void TF_OpKernelConstruction_GetAttrStringList(TF_OpKernelConstruction*, const char*, char**, size_t*, int, void*,
    size_t, TF_Status*);
void TF_OpKernelConstruction_GetAttrTensorList(TF_OpKernelConstruction*, const char*, TF_Tensor**, int, TF_Status*);
TF_Buffer* TF_OpKernelConstruction_GetAttrFunction(TF_OpKernelConstruction*, const char*, TF_Status*);
bool TF_OpKernelConstruction_HasAttr(TF_OpKernelConstruction*, const char*, TF_Status*);
TF_StringView TF_OpKernelConstruction_GetName(TF_OpKernelConstruction*);
TF_Tensor* TF_AllocateOutput(TF_OpKernelContext*, int, TF_DataType, const int64_t*, int, size_t, TF_Status*);
TF_Tensor* TF_ForwardInputOrAllocateOutput(TF_OpKernelContext*, const int*, int, int, const int64_t*, int, int*,
    TF_Status*);

}  // extern "C"

namespace tensorflow {

bool IsMKLEnabled();
int GetPerThreadMaxParallelism();
void SetPerThreadMaxParallelism(int);

}  // namespace tensorflow
