// Lets TensorFlow call kernels that are written in Java, from any of its threads. See KernelGlue.java.
#pragma once

#include "cpp_classes.h"
#include "tensors.h"

namespace tenon {

// Static, not inline: each class loader has its own copy of this library, and must have its own host.
static JavaVM* javaVm;
static jobject kernelHost;
static jmethodID createMethod;
static jmethodID computeMethod;

// A thread of TensorFlow's stays attached until it ends: attaching costs more than most kernels.
static JNIEnv* attachedEnv() {
  JNIEnv* env = nullptr;
  if (javaVm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) == JNI_OK) return env;
  JavaVMAttachArgs args = {JNI_VERSION_1_8, const_cast<char*>("tenon-kernel"), nullptr};
  if (javaVm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&env), &args) != JNI_OK) return nullptr;
  static thread_local struct Detach {
    ~Detach() { javaVm->DetachCurrentThread(); }
  } detachAtExit;
  return env;
}

// Java reports its own failures. This is for when it can't even do that.
template <typename Context>
static void failIfThrown(JNIEnv* env, Context* context, void (*fail)(Context*, TF_Status*)) {
  if (env != nullptr && !env->ExceptionCheck()) return;
  if (env != nullptr) env->ExceptionClear();
  Status status;
  TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "A Java kernel could not run: the JVM is out of memory or stack");
  fail(context, status);
}

// Java requires gradual underflow, and TensorFlow calls these with denormals flushed.
static void* createKernel(TF_OpKernelConstruction* construction) {
  tsl::port::ScopedDontFlushDenormal keepDenormals;
  JNIEnv* env = attachedEnv();
  jobject local = env ? env->CallObjectMethod(kernelHost, createMethod, reinterpret_cast<jlong>(construction)) : nullptr;
  failIfThrown(env, construction, TF_OpKernelConstruction_Failure);
  if (local == nullptr) return nullptr;
  jobject kernel = env->NewGlobalRef(local);
  env->DeleteLocalRef(local);
  return kernel;
}

static void computeKernel(void* kernel, TF_OpKernelContext* context) {
  tsl::port::ScopedDontFlushDenormal keepDenormals;
  JNIEnv* env = attachedEnv();
  if (env != nullptr) env->CallVoidMethod(static_cast<jobject>(kernel), computeMethod, reinterpret_cast<jlong>(context));
  failIfThrown(env, context, TF_OpKernelContext_Failure);
}

static void deleteKernel(void* kernel) {
  JNIEnv* env = kernel != nullptr ? attachedEnv() : nullptr;
  if (env != nullptr) env->DeleteGlobalRef(static_cast<jobject>(kernel));
}

static void setHost(JNIEnv* env, jclass, jobject host) {
  env->GetJavaVM(&javaVm);
  kernelHost = env->NewGlobalRef(host);
  createMethod = env->GetMethodID(env->FindClass("java/util/function/LongFunction"), "apply", "(J)Ljava/lang/Object;");
  computeMethod = env->GetMethodID(env->FindClass("java/util/function/LongConsumer"), "accept", "(J)V");
}

static TF_KernelBuilder* newKernelBuilder(const char* op) {
  return TF_NewKernelBuilder(op, "CPU", createKernel, computeKernel, deleteKernel);
}

inline void leaveShapesUnknown(TF_OpDefinitionBuilder* builder) {
  TF_OpDefinitionBuilderSetShapeInferenceFunction(builder, TF_ShapeInferenceContextSetUnknownShape);
}

inline jbyteArray readInputs(JNIEnv* env, jclass, jlong address, int shapeCount, jobjectArray results) {
  auto* context = reinterpret_cast<TF_OpKernelContext*>(address);
  Status status;
  for (int i = 0, count = TF_NumInputs(context); i < count; i++) {
    Tensors input(1);
    TF_GetInput(context, i, input.data(), status);
    if (!status.ok() || !(i < shapeCount ? storeLayout : storeTensor)(env, input[0], results, i)) break;
  }
  return status.toJava(env);
}

inline jbyteArray setOutputs(JNIEnv* env, jclass, jlong address, jlongArray layout, jobjectArray arrays) {
  auto* context = reinterpret_cast<TF_OpKernelContext*>(address);
  Tensors outputs(TF_NumOutputs(context));
  if (!TensorReader(env, layout, arrays).fill(outputs)) return nullptr;
  Status status;
  for (size_t i = 0; i < outputs.size() && status.ok(); i++) TF_SetOutput(context, i, outputs[i], status);
  return status.toJava(env);
}

}  // namespace tenon
