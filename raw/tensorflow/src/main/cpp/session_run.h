// A whole TF_SessionRun in one crossing. See SessionGlue.java.
#pragma once

#include "tensors.h"
#include "threads.h"

namespace tenon {

static jbyteArray runSession(JNIEnv* env, jclass, jlong session, jlongArray plan, int feeds, int held, int fetches,
                             int threads, int partitions, jlongArray layout, jobjectArray arrays,
                             jobjectArray results, jlongArray kept) {
  Longs packed(env, plan);
  Scratch<TF_Output> ends(feeds + held + fetches);
  size_t at = 0;
  for (size_t i = 0; i < ends.size(); i++, at += 2) {
    ends[i] = {reinterpret_cast<TF_Operation*>(packed[at]), static_cast<int>(packed[at + 1])};
  }
  Scratch<TF_Tensor*> values(feeds + held);
  for (int i = 0; i < held; i++) values[feeds + i] = reinterpret_cast<TF_Tensor*>(packed[at++]);
  Scratch<const TF_Operation*> targets(packed.size() - at);
  for (size_t i = 0; i < targets.size(); i++) targets[i] = reinterpret_cast<TF_Operation*>(packed[at++]);

  Tensors outputs(fetches);
  Status status;
  {
    Tensors inputs(feeds);
    if (!TensorReader(env, layout, arrays).fill(inputs)) return nullptr;
    for (int i = 0; i < feeds; i++) values[i] = inputs[i];
    KernelScope scope(threads, partitions);
    TF_SessionRun(reinterpret_cast<TF_Session*>(session), nullptr, ends.data(), values.data(), values.size(),
                  ends.data() + values.size(), outputs.data(), fetches, targets.data(), targets.size(), nullptr, status);
  }
  if (!status.ok()) return status.toJava(env);
  for (int i = 0; i < fetches; i++) {
    if (kept != nullptr) {
      jlong address = reinterpret_cast<jlong>(outputs[i]);
      env->SetLongArrayRegion(kept, i, 1, &address);
      if (env->ExceptionCheck()) break;
      outputs[i] = nullptr;
    } else if (outputs[i] != nullptr && !storeTensor(env, outputs[i], results, i)) {
      break;
    }
  }
  return nullptr;
}

inline void unregisterTpuBridge() { tensorflow::MlirV1CompatOptimizationPassRegistry::Global().ClearPass(); }

inline TF_Tensor* tensorAt(jlong address) { return reinterpret_cast<TF_Tensor*>(address); }

}  // namespace tenon
