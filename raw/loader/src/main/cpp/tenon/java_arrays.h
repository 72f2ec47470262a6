// Copies between Java primitive arrays and native memory.
//
// These never use a critical section: many threads inside critical sections can starve the
// collector until an allocation elsewhere fails with OutOfMemoryError.
#pragma once

#include <jni.h>

#include <algorithm>
#include <cstddef>
#include <string>

namespace tenon {

// An array's element type, by its JVM descriptor: Class.descriptorString() in Java.
#define TENON_ARRAY_KINDS(X) \
  X('Z', Boolean, jboolean)  \
  X('B', Byte, jbyte)        \
  X('C', Char, jchar)        \
  X('S', Short, jshort)      \
  X('I', Int, jint)          \
  X('J', Long, jlong)        \
  X('F', Float, jfloat)      \
  X('D', Double, jdouble)

// HotSpot's region functions move one element at a time, and its NIO buffers whole vectors. From this size on, that is
// worth the calls back into Java.
constexpr size_t kBulkBytes = 256 << 10;

inline bool isBulk(size_t bytes, size_t elementBytes) { return bytes >= kBulkBytes && elementBytes > 1; }

// Calls `get` or `put` with the array on a view of native memory, such as a FloatBuffer if `name` is "Float".
inline void bulkCopy(JNIEnv* env, const char* method, char kind, const std::string& name, size_t elementBytes,
                     jobject array, const void* memory, size_t bytes) {
  constexpr size_t kPart = 1 << 30;  // a buffer holds less than 2 GB
  const std::string view = "java/nio/" + name + "Buffer";
  // Each step does nothing once an exception is pending.
  auto call = [&](jobject target, const std::string& member, const std::string& type, auto... arguments) -> jobject {
    if (env->ExceptionCheck()) return nullptr;
    jmethodID id = env->GetMethodID(env->GetObjectClass(target), member.c_str(), type.c_str());
    jobject result = id == nullptr ? nullptr : env->CallObjectMethod(target, id, arguments...);
    return env->ExceptionCheck() ? nullptr : result;
  };
  for (size_t at = 0; at < bytes && !env->ExceptionCheck() && env->PushLocalFrame(16) == 0; at += kPart) {
    size_t part = std::min(kPart, bytes - at);
    jclass orders = env->FindClass("java/nio/ByteOrder");
    // Every supported platform is little-endian.
    jfieldID little = env->GetStaticFieldID(orders, "LITTLE_ENDIAN", "Ljava/nio/ByteOrder;");
    jobject order = env->GetStaticObjectField(orders, little);
    jobject buffer = env->NewDirectByteBuffer(const_cast<char*>(static_cast<const char*>(memory)) + at, part);
    buffer = call(buffer, "order", "(Ljava/nio/ByteOrder;)Ljava/nio/ByteBuffer;", order);
    buffer = call(buffer, "as" + name + "Buffer", "()L" + view + ";");
    call(buffer, method, std::string("([") + kind + "II)L" + view + ";", array, static_cast<jint>(at / elementBytes),
         static_cast<jint>(part / elementBytes));
    env->PopLocalFrame(nullptr);
  }
}

// Copies the first `bytes` bytes of an array. A shorter array leaves a Java exception pending.
inline void readArray(JNIEnv* env, char kind, jobject array, void* to, size_t bytes) {
  switch (kind) {
#define TENON_CASE(KIND, Name, type)                                                                               \
  case KIND:                                                                                                       \
    if (isBulk(bytes, sizeof(type))) return bulkCopy(env, "put", KIND, #Name, sizeof(type), array, to, bytes);     \
    env->Get##Name##ArrayRegion(static_cast<type##Array>(array), 0, bytes / sizeof(type), static_cast<type*>(to)); \
    break;
    TENON_ARRAY_KINDS(TENON_CASE)
#undef TENON_CASE
  }
}

// Fills the first `bytes` bytes of an array. A shorter array leaves a Java exception pending.
inline void writeArray(JNIEnv* env, char kind, jobject array, const void* from, size_t bytes) {
  switch (kind) {
#define TENON_CASE(KIND, Name, type)                                                                             \
  case KIND:                                                                                                     \
    if (isBulk(bytes, sizeof(type))) return bulkCopy(env, "get", KIND, #Name, sizeof(type), array, from, bytes); \
    env->Set##Name##ArrayRegion(static_cast<type##Array>(array), 0, bytes / sizeof(type),                        \
                                static_cast<const type*>(from));                                                 \
    break;
    TENON_ARRAY_KINDS(TENON_CASE)
#undef TENON_CASE
  }
}

// The most elements that every JVM allows in an array.
constexpr size_t kMaxArrayLength = 0x7fffffff - 8;

// A new array that holds a copy of `bytes` bytes. Null if they don't fit in one array, and null with an exception
// pending if the heap is full.
inline jarray newArray(JNIEnv* env, char kind, const void* from, size_t bytes) {
  jarray array = nullptr;
  switch (kind) {
#define TENON_CASE(KIND, Name, type)                                                             \
  case KIND:                                                                                     \
    if (bytes / sizeof(type) <= kMaxArrayLength) array = env->New##Name##Array(bytes / sizeof(type)); \
    break;
    TENON_ARRAY_KINDS(TENON_CASE)
#undef TENON_CASE
  }
  if (array != nullptr && bytes > 0) writeArray(env, kind, array, from, bytes);
  return array;
}

}  // namespace tenon
