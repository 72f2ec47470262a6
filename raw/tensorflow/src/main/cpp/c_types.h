// The types of TensorFlow that Tenon binds. check-headers.sh compares their layouts with the real ones.
#pragma once

#include <cstddef>
#include <cstdint>

struct TFE_CancellationManager;
struct TFE_Context;
struct TFE_ContextOptions;
struct TFE_Executor;
struct TFE_Op;
struct TFE_TensorHandle;
struct TF_DeviceList;
struct TF_DimensionHandle;
struct TF_Function;
struct TF_FunctionOptions;
struct TF_Graph;
struct TF_ImportGraphDefOptions;
struct TF_KernelBuilder;
struct TF_Library;
struct TF_OpDefinitionBuilder;
struct TF_OpKernelConstruction;
struct TF_OpKernelContext;
struct TF_Operation;
struct TF_OperationDescription;
struct TF_Session;
struct TF_SessionOptions;
struct TF_ShapeHandle;
struct TF_ShapeInferenceContext;
struct TF_Status;
struct TF_Tensor;

// Only the values that the glue uses. The Java classes of the same names have them all.
enum TF_Code : unsigned { TF_OK = 0, TF_UNKNOWN = 2, TF_RESOURCE_EXHAUSTED = 8 };
enum TF_DataType : unsigned {
  TF_FLOAT = 1,
  TF_DOUBLE = 2,
  TF_INT32 = 3,
  TF_UINT8 = 4,
  TF_INT16 = 5,
  TF_INT8 = 6,
  TF_STRING = 7,
  TF_COMPLEX64 = 8,
  TF_INT64 = 9,
  TF_BOOL = 10,
  TF_BFLOAT16 = 14,
  TF_UINT16 = 17,
  TF_COMPLEX128 = 18,
  TF_HALF = 19,
  TF_UINT32 = 22,
  TF_UINT64 = 23,
};
enum TF_AttrType : unsigned {};
enum TFE_ContextDevicePlacementPolicy : unsigned {};
typedef unsigned char TF_Bool;

struct TF_Buffer {
  const void* data;
  size_t length;
  void (*data_deallocator)(void*, size_t);
};

struct TF_Input {
  TF_Operation* oper;
  int index;
};

struct TF_Output {
  TF_Operation* oper;
  int index;
};

struct TF_AttrMetadata {
  unsigned char is_list;
  int64_t list_size;
  TF_AttrType type;
  int64_t total_size;
};

struct TF_StringView {
  const char* data;
  size_t len;
};

// Only the TF_String functions look inside.
struct TF_TString {
  size_t words[3];
};

namespace tensorflow {

using uint64 = uint64_t;
class Node;

struct InputTensor {
  Node* node;
  int index;

  InputTensor() : node(nullptr), index(0) {}
  InputTensor(Node* node, int index) : node(node), index(index) {}
  bool operator==(const InputTensor&) const;

  struct Hash {
    uint64 operator()(const InputTensor&) const;
  };
};

}  // namespace tensorflow
