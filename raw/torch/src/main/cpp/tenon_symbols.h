// Finds the functions that only some builds of libtorch have, so that one JNI library links against all of them.
#pragma once

#include <dlfcn.h>

#include "torch_values.h"

namespace tenon {

// Searches libtorch_cpu and its dependencies. Null if none has the function.
template <class F> F* findCpuFunction(const char* symbol) {
  static void* library = [] {
    Dl_info info;
    dladdr(reinterpret_cast<void*>(&at::get_num_threads), &info);
    return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return reinterpret_cast<F*>(dlsym(library, symbol));
}

// For the calling thread. MKL follows OpenMP's count only until libtorch has given it one of its own.
inline void setThreadCount(int threads) {
  static auto* setOpenMpThreads = findCpuFunction<void(int)>("omp_set_num_threads");
  static auto* setMklThreads = findCpuFunction<int(int)>("MKL_Set_Num_Threads_Local");
  if (setOpenMpThreads) setOpenMpThreads(threads);
  if (setMklThreads) setMklThreads(threads);
}

inline const char* blasKernels() {
  auto* getCoreName = findCpuFunction<const char*()>("openblas_get_corename");
  return getCoreName ? getCoreName() : "";
}

inline void setBlasThreads(int threads) {
  if (auto* setThreads = findCpuFunction<void(int)>("openblas_set_num_threads")) setThreads(threads);
}
}  // namespace tenon
