// A whole eager op in one crossing. See EagerGlue.java.
#pragma once

#include "tensors.h"
#include "threads.h"

namespace tenon {

using Handles = Owned<TFE_TensorHandle, TFE_DeleteTensorHandle>;

// Leaves null in `handle` after a failure, or with a Java exception pending.
inline void makeHandle(TensorReader& reader, TFE_TensorHandle*& handle, Status& status) {
  Tensors tensor(1);
  if (reader.fill(tensor)) handle = TFE_NewTensorHandle(tensor[0], status);
}

// False after a failure, or with a Java exception pending.
inline bool storeHandle(JNIEnv* env, TFE_TensorHandle* handle, jobjectArray results, int index, Status& status) {
  Tensors tensor(1);
  tensor[0] = TFE_TensorHandleResolve(handle, status);
  return status.ok() && storeTensor(env, tensor[0], results, index);
}

// Sets up an op from its description. The caller owns the result, which is null after a failure.
inline TFE_Op* describeOp(TFE_Context* context, Bytes& description, Status& status) {
  const char* at = description.data();
  const char* end = at + description.size();
  auto text = [&at] {
    const char* start = at;
    at += strlen(at) + 1;
    return start;
  };
  TFE_Op* op = TFE_NewOp(context, text(), status);
  if (!status.ok()) return nullptr;
  const char* device = text();
  if (*device != 0) TFE_OpSetDevice(op, device, status);
  while (at < end && status.ok()) {
    const char* name = text();
    int32_t size;
    memcpy(&size, at, sizeof size);
    TFE_OpSetAttrValueProto(op, name, at + sizeof size, size, status);
    at += sizeof size + size;
  }
  return op;
}

static jbyteArray execute(JNIEnv* env, jclass, jlong contextAddress, jlong executor, jlong cancellation,
                          int threads, int partitions, jbyteArray description, jlongArray inputs, jlongArray layout,
                          jobjectArray arrays, int outputCount, jlongArray handles, jobjectArray results) {
  auto* context = reinterpret_cast<TFE_Context*>(contextAddress);
  if (executor != 0) TFE_ContextSetExecutorForThread(context, reinterpret_cast<TFE_Executor*>(executor));
  Status status;
  Handles outputs(outputCount);
  {
    Bytes packed(env, description);
    Owned<TFE_Op, TFE_DeleteOp> op(1);
    op[0] = describeOp(context, packed, status);
    if (cancellation != 0 && status.ok()) {
      TFE_OpSetCancellationManager(op[0], reinterpret_cast<TFE_CancellationManager*>(cancellation), status);
    }
    Longs given(env, inputs);
    TensorReader reader(env, layout, arrays);
    for (size_t i = 0; i < given.size() && status.ok(); i++) {
      Handles made(1);
      if (given[i] == 0) makeHandle(reader, made[0], status);
      if (given[i] == 0 && made[0] == nullptr) return status.toJava(env);
      TFE_OpAddInput(op[0], given[i] == 0 ? made[0] : reinterpret_cast<TFE_TensorHandle*>(given[i]), status);
    }
    int count = outputCount;
    if (status.ok()) {
      KernelScope scope(threads, partitions);
      TFE_Execute(op[0], outputs.data(), &count, status);
    }
    if (!status.ok()) {
      // A failed op has already released whatever it left here.
      memset(outputs.data(), 0, outputCount * sizeof(TFE_TensorHandle*));
      return status.toJava(env);
    }
  }
  if (handles != nullptr) {
    Scratch<int64_t> packed(env->GetArrayLength(handles));
    memcpy(packed.data(), outputs.data(), outputCount * sizeof(jlong));
    for (size_t i = outputCount; i < packed.size(); i++) {
      packed[i] = TFE_TensorHandleNumElements(outputs[i - outputCount], status);
    }
    writeArray(env, 'J', handles, packed.data(), packed.size() * sizeof(jlong));
    memset(outputs.data(), 0, outputCount * sizeof(jlong));
    return nullptr;
  }
  for (int i = 0; i < outputCount && storeHandle(env, outputs[i], results, i, status); i++) {
  }
  return status.toJava(env);
}

inline jbyteArray newHandle(JNIEnv* env, jclass, jlongArray layout, jobjectArray arrays, jlongArray result) {
  Status status;
  TensorReader reader(env, layout, arrays);
  TFE_TensorHandle* handle = nullptr;
  makeHandle(reader, handle, status);
  if (handle != nullptr) writeArray(env, 'J', result, &handle, sizeof handle);
  return status.toJava(env);
}

inline jbyteArray readHandle(JNIEnv* env, jclass, jlong handle, jobjectArray results) {
  Status status;
  storeHandle(env, reinterpret_cast<TFE_TensorHandle*>(handle), results, 0, status);
  return status.toJava(env);
}

inline void deleteHandles(JNIEnv* env, jclass, jlongArray handles) {
  Longs addresses(env, handles);
  for (size_t i = 0; i < addresses.size(); i++) {
    TFE_DeleteTensorHandle(reinterpret_cast<TFE_TensorHandle*>(addresses[i]));
  }
}

}  // namespace tenon
