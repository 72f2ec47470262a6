// What Tenon installs in libtorch, for the life of the process: an operator and a check on large allocations.
#pragma once

#include <jni.h>

#include <stdexcept>

#include "torch_jit.h"

namespace tenon {

// A kernel of the stable interface: it owns the tensor on the stack, and leaves its result there.
inline void viewAsDtype(uint64_t* stack, uint64_t, uint64_t) {
  std::unique_ptr<at::Tensor> self(reinterpret_cast<at::Tensor*>(stack[0]));
  stack[0] = reinterpret_cast<uint64_t>(new at::Tensor(at::_ops::view_dtype::call(*self, c10::ScalarType(stack[1]))));
}

inline void registerViewAsDtype() {
  void *schemas, *kernels;
  if (aoti_torch_library_init_fragment("tenon", "", 0, &schemas) ||
      aoti_torch_library_def(schemas, "view_as_dtype(Tensor(a) self, int dtype) -> Tensor(a)") ||
      aoti_torch_library_init_impl("tenon", "CompositeImplicitAutograd", "", 0, &kernels) ||
      aoti_torch_library_impl(kernels, "view_as_dtype", viewAsDtype)) {
    throw std::runtime_error("cannot register tenon::view_as_dtype");
  }
}

// Asks a Java method before each allocation of at least minimumBytes that is made on a Java thread.
struct CheckedAllocator : c10::Allocator {
  c10::Allocator* const delegate = c10::GetCPUAllocator();
  size_t minimumBytes;
  JavaVM* vm;
  jclass owner;
  jmethodID isAllowed;

  c10::DataPtr allocate(size_t bytes) override {
    JNIEnv* env;
    if (bytes >= minimumBytes && vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) == JNI_OK) {
      bool allowed = env->CallStaticBooleanMethod(owner, isAllowed, jlong(bytes));
      if (env->ExceptionCheck()) env->ExceptionClear(), allowed = false;
      if (!allowed) {
        throw std::runtime_error("can't allocate memory: a tensor of " + std::to_string(bytes) +
                                 " bytes exceeds the memory that is available to this process");
      }
    }
    return delegate->allocate(bytes);
  }
  bool is_simple_data_ptr(const c10::DataPtr& data) const override { return delegate->is_simple_data_ptr(data); }
  c10::DeleterFnPtr raw_deleter() const override { return delegate->raw_deleter(); }
  void copy_data(void* to, const void* from, size_t bytes) const override { delegate->copy_data(to, from, bytes); }
};

inline void installCheckedAllocator(JNIEnv* env, jclass owner, jlong minimumBytes) {
  auto* allocator = new CheckedAllocator();
  allocator->minimumBytes = minimumBytes;
  env->GetJavaVM(&allocator->vm);
  allocator->owner = static_cast<jclass>(env->NewGlobalRef(owner));
  allocator->isAllowed = env->GetStaticMethodID(owner, "isAllocationAllowed", "(J)Z");
  if (allocator->isAllowed) c10::SetCPUAllocator(allocator, 0);
}

}  // namespace tenon
