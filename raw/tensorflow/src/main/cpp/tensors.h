// Copies tensors between Java arrays and TensorFlow, for sessions, eager ops and kernels. TensorGlue.java describes
// the packed forms.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include "c_types.h"
#include "c_functions.h"
#include "tenon/java_arrays.h"

namespace tenon {

// An uninitialised array that lives on the stack when it is small.
template <typename T, size_t kInline = 64>
class Scratch {
 public:
  explicit Scratch(size_t size) : size_(size), heap_(size > kInline ? new T[size] : nullptr) {}
  T* data() { return heap_ ? heap_.get() : inline_; }
  T& operator[](size_t i) { return data()[i]; }
  size_t size() const { return size_; }

 private:
  size_t size_;
  std::unique_ptr<T[]> heap_;
  T inline_[kInline];
};

// A copy of a Java long[], which may be null.
class Longs : public Scratch<int64_t, 256> {
 public:
  Longs(JNIEnv* env, jlongArray array) : Scratch(array == nullptr ? 0 : env->GetArrayLength(array)) {
    if (size() > 0) readArray(env, 'J', array, data(), size() * sizeof(int64_t));
  }
};

// A copy of a Java byte[], which may be null.
class Bytes : public Scratch<char, 512> {
 public:
  Bytes(JNIEnv* env, jbyteArray array) : Scratch(array == nullptr ? 0 : env->GetArrayLength(array)) {
    if (size() > 0) readArray(env, 'B', array, data(), size());
  }
};

// Owns some objects of the C API. They start as null.
template <typename T, void (*kDelete)(T*)>
class Owned : public Scratch<T*> {
 public:
  explicit Owned(size_t size) : Scratch<T*>(size) { memset(this->data(), 0, size * sizeof(T*)); }
  ~Owned() {
    for (size_t i = 0; i < this->size(); i++) {
      if ((*this)[i] != nullptr) kDelete((*this)[i]);
    }
  }
};

using Tensors = Owned<TF_Tensor, TF_DeleteTensor>;

class Status {
 public:
  Status() : status_(TF_NewStatus()) {}
  Status(const Status&) = delete;
  ~Status() { TF_DeleteStatus(status_); }
  operator TF_Status*() const { return status_; }
  bool ok() const { return TF_GetCode(status_) == TF_OK; }

  // Null for success; otherwise the code in one byte, then the message.
  jbyteArray toJava(JNIEnv* env) const {
    if (ok() || env->ExceptionCheck()) return nullptr;
    const char* message = TF_Message(status_);
    Scratch<char, 512> packed(1 + strlen(message));
    packed[0] = TF_GetCode(status_);
    memcpy(packed.data() + 1, message, packed.size() - 1);
    return static_cast<jbyteArray>(newArray(env, 'B', packed.data(), packed.size()));
  }

 private:
  TF_Status* status_;
};

// The Java array that holds a dtype, or 0 if there is none.
inline char arrayKind(TF_DataType dtype) {
  switch (dtype) {
    case TF_BOOL: return 'Z';
    case TF_INT8: case TF_UINT8: return 'B';
    case TF_INT16: case TF_UINT16: case TF_HALF: case TF_BFLOAT16: return 'S';
    case TF_INT32: case TF_UINT32: return 'I';
    case TF_INT64: case TF_UINT64: return 'J';
    case TF_FLOAT: case TF_COMPLEX64: return 'F';
    case TF_DOUBLE: case TF_COMPLEX128: return 'D';
    default: return 0;
  }
}

// A tensor over memory from malloc, which is much quicker than TensorFlow's aligned allocator for small sizes.
inline TF_Tensor* mallocTensor(TF_DataType dtype, const int64_t* dims, int rank, size_t bytes,
                               void (*release)(void* data, size_t bytes, void* block)) {
  constexpr uintptr_t kAlignment = 64;
  void* block = malloc(bytes + kAlignment);
  if (block == nullptr) throw std::bad_alloc();
  void* data = reinterpret_cast<void*>((reinterpret_cast<uintptr_t>(block) + kAlignment - 1) & ~(kAlignment - 1));
  return TF_NewTensor(dtype, dims, rank, data, bytes, release, block);
}

// From 32 MB on malloc always maps new memory, whose page faults would take longer than the copy that fills it.
inline void preferHugePages(void* data, size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t kHugePage = 2 << 20;
  uintptr_t start = (reinterpret_cast<uintptr_t>(data) + kHugePage - 1) & ~(kHugePage - 1);
  if (bytes >= 16 * kHugePage) madvise(reinterpret_cast<void*>(start), bytes - kHugePage, MADV_HUGEPAGE);
#endif
}

inline TF_Tensor* newNumbers(JNIEnv* env, TF_DataType dtype, const int64_t* dims, int rank, size_t count,
                             jobject array) {
  // Ops may write their result over a tensor from TensorFlow's allocator, which pays off for large ones.
  constexpr size_t kSmallBytes = 4096;
  size_t bytes = count * TF_DataTypeSize(dtype);
  TF_Tensor* tensor = bytes <= kSmallBytes
                          ? mallocTensor(dtype, dims, rank, bytes, [](void*, size_t, void* block) { free(block); })
                          : TF_AllocateTensor(dtype, dims, rank, bytes);
  if (tensor == nullptr || TF_TensorData(tensor) == nullptr) {
    TF_DeleteTensor(tensor);
    throw std::bad_alloc();
  }
  preferHugePages(TF_TensorData(tensor), bytes);
  readArray(env, arrayKind(dtype), array, TF_TensorData(tensor), bytes);
  return tensor;
}

inline void releaseStrings(void* data, size_t bytes, void* block) {
  for (size_t i = 0; i < bytes / sizeof(TF_TString); i++) TF_StringDealloc(static_cast<TF_TString*>(data) + i);
  free(block);
}

// Each string owns its bytes. A view would be quicker, but a table that keeps one would outlive what it points to.
inline TF_Tensor* newStrings(JNIEnv* env, const int64_t* dims, int rank, size_t count, jobject text, jobject ends) {
  Scratch<jint> offsets(count + 1);
  readArray(env, 'I', ends, offsets.data(), offsets.size() * sizeof(jint));
  if (env->ExceptionCheck()) return nullptr;
  Bytes bytes(env, static_cast<jbyteArray>(text));
  TF_Tensor* tensor = mallocTensor(TF_STRING, dims, rank, count * sizeof(TF_TString), releaseStrings);
  auto* strings = static_cast<TF_TString*>(TF_TensorData(tensor));
  for (size_t i = 0; i < count; i++) {
    TF_StringInit(strings + i);
    TF_StringCopy(strings + i, bytes.data() + offsets[i], offsets[i + 1] - offsets[i]);
  }
  return tensor;
}

// Reads packed tensors one after another.
class TensorReader {
 public:
  TensorReader(JNIEnv* env, jlongArray layout, jobjectArray arrays) : env_(env), layout_(env, layout), arrays_(arrays) {}

  // The caller owns the result. It is null if a Java exception is pending.
  TF_Tensor* next() {
    auto dtype = static_cast<TF_DataType>(layout_[at_]);
    int rank = layout_[at_ + 1];
    const int64_t* dims = layout_.data() + at_ + 2;
    at_ += 2 + rank;
    size_t count = 1;
    for (int i = 0; i < rank; i++) count *= dims[i];

    jobject data = env_->GetObjectArrayElement(arrays_, slot_++);
    TF_Tensor* tensor;
    if (dtype == TF_STRING) {
      jobject offsets = env_->GetObjectArrayElement(arrays_, slot_++);
      tensor = newStrings(env_, dims, rank, count, data, offsets);
      env_->DeleteLocalRef(offsets);
    } else {
      tensor = newNumbers(env_, dtype, dims, rank, count, data);
    }
    env_->DeleteLocalRef(data);
    if (!env_->ExceptionCheck()) return tensor;
    TF_DeleteTensor(tensor);
    return nullptr;
  }

  // False if a Java exception is pending.
  bool fill(Tensors& tensors) {
    for (size_t i = 0; i < tensors.size(); i++) {
      if ((tensors[i] = next()) == nullptr) return false;
    }
    return true;
  }

 private:
  JNIEnv* env_;
  Longs layout_;
  jobjectArray arrays_;
  size_t at_ = 0;
  jsize slot_ = 0;
};

constexpr int kResultSlots = 3;

// False if a Java exception is pending.
inline bool store(JNIEnv* env, jobjectArray results, jsize slot, char kind, const void* from, size_t bytes) {
  jarray array = newArray(env, kind, from, bytes);
  if (env->ExceptionCheck()) return false;
  env->SetObjectArrayElement(results, slot, array);
  env->DeleteLocalRef(array);
  return !env->ExceptionCheck();
}

inline bool storeStrings(JNIEnv* env, const TF_Tensor* tensor, jobjectArray results, jsize slot) {
  size_t count = TF_TensorElementCount(tensor);
  auto* strings = static_cast<const TF_TString*>(TF_TensorData(tensor));
  if (count >= kMaxArrayLength) return true;
  Scratch<jint> offsets(count + 1);
  size_t total = offsets[0] = 0;
  for (size_t i = 0; i < count; i++) offsets[i + 1] = total += TF_StringGetSize(strings + i);
  if (total > kMaxArrayLength) return true;
  Scratch<char, 512> text(total);
  for (size_t i = 0; i < count; i++) {
    memcpy(text.data() + offsets[i], TF_StringGetDataPointer(strings + i), offsets[i + 1] - offsets[i]);
  }
  return store(env, results, slot, 'B', text.data(), total) &&
         store(env, results, slot + 1, 'I', offsets.data(), offsets.size() * sizeof(jint));
}

// Copies a tensor's dtype and shape into result number `index`. False if a Java exception is pending.
inline bool storeLayout(JNIEnv* env, const TF_Tensor* tensor, jobjectArray results, int index) {
  int rank = TF_NumDims(tensor);
  Scratch<int64_t> layout(1 + rank);
  layout[0] = TF_TensorType(tensor);
  for (int i = 0; i < rank; i++) layout[1 + i] = TF_Dim(tensor, i);
  return store(env, results, index * kResultSlots, 'J', layout.data(), layout.size() * sizeof(int64_t));
}

// Copies a tensor into result number `index`. False if a Java exception is pending.
inline bool storeTensor(JNIEnv* env, const TF_Tensor* tensor, jobjectArray results, int index) {
  if (!storeLayout(env, tensor, results, index)) return false;
  TF_DataType dtype = TF_TensorType(tensor);
  jsize slot = index * kResultSlots;
  if (dtype == TF_STRING) return storeStrings(env, tensor, results, slot + 1);
  char kind = arrayKind(dtype);
  // Not TF_TensorByteSize, which is the size of a buffer that a slice may share.
  return kind == 0 || store(env, results, slot + 1, kind, TF_TensorData(tensor),
                            TF_TensorElementCount(tensor) * TF_DataTypeSize(dtype));
}

inline TF_Tensor* newTensor(JNIEnv* env, jclass, jlongArray layout, jobjectArray arrays) {
  return TensorReader(env, layout, arrays).next();
}

inline void readTensor(JNIEnv* env, jclass, const TF_Tensor* tensor, jobjectArray results) {
  storeTensor(env, tensor, results, 0);
}

}  // namespace tenon
