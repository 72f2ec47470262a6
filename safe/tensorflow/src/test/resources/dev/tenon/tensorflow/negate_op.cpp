// An op library with one op, which negates a float scalar. It declares the few C functions that it needs.
#include <cstddef>
#include <cstdint>

extern "C" {
void* TF_NewStatus();
void TF_DeleteStatus(void*);
void* TF_NewOpDefinitionBuilder(const char*);
void TF_OpDefinitionBuilderAddInput(void*, const char*);
void TF_OpDefinitionBuilderAddOutput(void*, const char*);
void TF_OpDefinitionBuilderSetShapeInferenceFunction(void*, void (*)(void*, void*));
void TF_ShapeInferenceContextSetUnknownShape(void*, void*);
void TF_RegisterOpDefinition(void*, void*);
void* TF_NewKernelBuilder(const char*, const char*, void* (*)(void*), void (*)(void*, void*), void (*)(void*));
void TF_RegisterKernelBuilder(const char*, void*, void*);
void TF_GetInput(void*, int, void**, void*);
void* TF_AllocateOutput(void*, int, int, const int64_t*, int, size_t, void*);
void* TF_TensorData(const void*);
void TF_DeleteTensor(void*);
}

static void negate(void*, void* context) {
  constexpr int kFloat = 1;
  void* status = TF_NewStatus();
  void* input;
  TF_GetInput(context, 0, &input, status);
  void* output = TF_AllocateOutput(context, 0, kFloat, nullptr, 0, sizeof(float), status);
  *static_cast<float*>(TF_TensorData(output)) = -*static_cast<float*>(TF_TensorData(input));
  TF_DeleteTensor(input);
  TF_DeleteTensor(output);
  TF_DeleteStatus(status);
}

__attribute__((constructor)) static void registerOp() {
  void* status = TF_NewStatus();
  void* op = TF_NewOpDefinitionBuilder("LibraryNegate");
  TF_OpDefinitionBuilderAddInput(op, "x: float");
  TF_OpDefinitionBuilderAddOutput(op, "y: float");
  TF_OpDefinitionBuilderSetShapeInferenceFunction(op, TF_ShapeInferenceContextSetUnknownShape);
  TF_RegisterOpDefinition(op, status);
  TF_RegisterKernelBuilder("LibraryNegate", TF_NewKernelBuilder("LibraryNegate", "CPU", nullptr, negate, nullptr), status);
  TF_DeleteStatus(status);
}
