// One whole call in one crossing: values from Java onto a stack, the run, and values back.
// Stacks.java describes the words and arrays that carry them.
#pragma once

#include <jni.h>

#include <algorithm>

#include "tenon/java_arrays.h"
#include "tenon_graph.h"

namespace tenon {
using c10::ScalarType;
using Tag = IValue::Tag;

enum Word : jlong {
  NONE, BOOL, INT, DOUBLE, COMPLEX, STRING, TENSOR, NAMED, LIST, TUPLE, DICT, DEVICE, HANDLE, OPAQUE, EMPTY
};
enum Flag { NAMES_OFF = 1, KEEP = 2, NO_INFERENCE_MODE = 4 };
constexpr int kMaxDepth = 64;

// Thrown when Java already has an exception pending.
struct Pending {};

// The kind of Java array that holds a dtype, the bytes in one of its slots, and the slots in one element.
struct ArrayLayout {
  char kind;
  int slotBytes, lanes;
};

inline ArrayLayout layoutOf(ScalarType dtype) {
  switch (dtype) {
    case ScalarType::Bool: return {'Z', 1, 1};
    case ScalarType::Byte: case ScalarType::Char: return {'B', 1, 1};
    case ScalarType::Short: case ScalarType::UInt16: case ScalarType::Half: case ScalarType::BFloat16: return {'S', 2, 1};
    case ScalarType::Int: case ScalarType::UInt32: return {'I', 4, 1};
    case ScalarType::Long: case ScalarType::UInt64: return {'J', 8, 1};
    case ScalarType::Float: return {'F', 4, 1};
    case ScalarType::Double: return {'D', 8, 1};
    case ScalarType::ComplexFloat: return {'F', 4, 2};
    case ScalarType::ComplexDouble: return {'D', 8, 2};
    default: throw std::runtime_error("a result has a dtype that Java tensors lack; cast it inside the model");
  }
}

inline void* dataOf(const IValue& tensor) {
  void* data = nullptr;
  aoti_torch_get_data_ptr(&tensorOf(tensor), &data);
  return data;
}

inline IValue applied(const Callable& operation, IValue argument) {
  Stack stack{std::move(argument)};
  operation(stack);
  return stack.at(0);
}

class Reader {
  JNIEnv* env;
  const jlong* word;
  jobjectArray arrays;
  jsize nextArray = 0;

  void copyNextArray(char kind, void* to, size_t bytes) {
    jobject array = env->GetObjectArrayElement(arrays, nextArray++);
    if (!array) throw Pending();
    readArray(env, kind, array, to, bytes);
    if (env->ExceptionCheck()) throw Pending();
    env->DeleteLocalRef(array);
  }

  std::string text() {
    std::string bytes(*word++, '\0');
    copyNextArray('B', bytes.data(), bytes.size());
    return bytes;
  }

  IValue tensor(bool filled) {
    auto dtype = ScalarType(*word++);
    c10::ArrayRef<int64_t> sizes{reinterpret_cast<const int64_t*>(word + 1), size_t(*word)};
    word += 1 + sizes.Length;
    IValue result(Tag::Tensor, at::detail::empty_cpu(sizes, dtype, false, std::nullopt).impl_);
    ArrayLayout layout = layoutOf(dtype);
    size_t bytes = layout.slotBytes * layout.lanes;
    for (size_t axis = 0; axis < sizes.Length; axis++) bytes *= sizes.Data[axis];
    if (filled) copyNextArray(layout.kind, dataOf(result), bytes);
    return result;
  }

  IValue named() {
    std::vector<at::Dimname> names;
    for (jlong count = *word++; count > 0; count--) {
      names.push_back(at::Dimname::fromSymbol(c10::Symbol::fromQualString("dimname::" + text())));
    }
    IValue result = value();
    at::internal_set_names_inplace(tensorOf(result), std::move(names), true);
    return result;
  }

  IValue value() {
    switch (*word++) {
      case BOOL: return {Tag::Bool, int64_t(*word++)};
      case INT: return {Tag::Int, int64_t(*word++)};
      case DOUBLE: return {Tag::Double, int64_t(*word++)};
      case DEVICE: return {Tag::Device, int64_t(0xff00)};  // the CPU, with no index
      case STRING: return {Tag::String, c10::ivalue::ConstantString::create(text())};
      case TENSOR: return tensor(true);
      case EMPTY: return tensor(false);
      case NAMED: return named();
      case HANDLE: return pointee<IValue>(*word++);
      case TUPLE: return {Tag::Tuple, c10::counted(new c10::ivalue::Tuple(values()))};
      case COMPLEX: {
        auto* number = c10::counted(new c10::ivalue::ComplexHolder());
        std::memcpy(number->val, word, sizeof number->val);
        word += 2;
        return {Tag::ComplexDouble, number};
      }
      case LIST: {
        const c10::TypePtr& element = pointee<Value>(*word++).type_;
        return {Tag::GenericList, c10::counted(new c10::detail::ListImpl(values(), element))};
      }
      case DICT: {
        static const Callable& fromPairs = *new Callable(operation("aten::dict", "str"));
        return applied(fromPairs, value());
      }
      default: return {};
    }
  }

 public:
  Reader(JNIEnv* env, const jlong* words, jobjectArray arrays) : env(env), word(words), arrays(arrays) {}

  Stack values() {
    Stack stack;
    jlong count = *word++;
    stack.reserve(count + 8);
    for (; count > 0; count--) stack.push_back(value());
    return stack;
  }
};

class Writer {
  struct Leaf {
    IValue owner;
    const void* data;
    char kind;
    size_t bytes;
  };
  std::vector<jlong> words;
  std::vector<Leaf> leaves;

  void put(std::initializer_list<jlong> more) { words.insert(words.end(), more); }

  void text(const IValue& owner, std::string_view bytes) {
    if (bytes.size() > kMaxArrayLength) throw std::length_error("a result is a string too long for a Java array");
    leaves.push_back({owner, bytes.data(), 'B', bytes.size()});
  }

  void tensor(const IValue& value) {
    using namespace at::_ops;
    if (auto names = at::impl::get_opt_names(value.as<c10::TensorImpl>())) {
      put({NAMED, jlong(names->Length)});
      for (size_t axis = 0; axis < names->Length; axis++) text({}, names->Data[axis].name_.toUnqualString());
    }
    int32_t code;
    int64_t rank, *sizes;
    const at::Tensor* source = &tensorOf(value);
    if (aoti_torch_get_dtype(source, &code) || aoti_torch_get_dim(source, &rank) || aoti_torch_get_sizes(source, &sizes)) {
      throw std::runtime_error("a result has no regular shape; pad it inside the model");
    }
    bool quantized = ScalarType(code) >= ScalarType::QInt8 && ScalarType(code) <= ScalarType::QInt32;
    ScalarType dtype = quantized ? ScalarType::Float : ScalarType(code);
    ArrayLayout layout = layoutOf(dtype);
    double count = layout.lanes;
    put({TENSOR, jlong(dtype), rank});
    for (int64_t axis = 0; axis < rank; axis++) count *= words.emplace_back(sizes[axis]);
    if (count > kMaxArrayLength) throw std::length_error("a result has more values than a Java array can hold");

    bool names = at::NamesMode::is_enabled();
    at::NamesMode::set_enabled(false);
    at::Tensor dense = quantized ? dequantize_self::call(*source) : to_dense::call(*source, std::nullopt, std::nullopt);
    IValue plain(Tag::Tensor, contiguous::call(resolve_neg::call(resolve_conj::call(dense)), {}).impl_);
    at::NamesMode::set_enabled(names);
    void* data = dataOf(plain);
    if (count > 0 && !data) throw std::runtime_error("a result is a tensor without data");
    leaves.push_back({std::move(plain), data, layout.kind, size_t(count) * layout.slotBytes});
  }

  void value(const IValue& item, int depth) {
    if (depth > kMaxDepth) throw std::length_error("a result is nested more than 64 deep");
    switch (item.tag) {
      case Tag::None: return put({NONE});
      case Tag::Bool: return put({BOOL, item.payload & 1});
      case Tag::Int: case Tag::UInt: return put({INT, item.payload});
      case Tag::Double: return put({DOUBLE, item.payload});
      case Tag::Device: return put({DEVICE});
      case Tag::Tensor: return c10::isCounted(item.as<void>()) ? tensor(item) : put({NONE});
      case Tag::String:
        put({STRING});
        return text(item, item.as<c10::ivalue::ConstantString>()->str_);
      case Tag::ComplexDouble:
        put({COMPLEX, 0, 0});
        std::memcpy(&words.back() - 1, item.as<c10::ivalue::ComplexHolder>()->val, 2 * sizeof(double));
        return;
      case Tag::GenericList:
        put({LIST});
        return values(item.as<c10::detail::ListImpl>()->list, depth + 1);
      case Tag::Tuple: {
        auto& elements = item.as<c10::ivalue::Tuple>()->elements_;
        put({TUPLE});
        if (elements.inlineSize_ == 0) return values(elements.elementsVector_, depth + 1);
        return values(Stack(elements.elementsInline_, elements.elementsInline_ + elements.inlineSize_), depth + 1);
      }
      case Tag::GenericDict: {
        static const Callable& toPairs = *new Callable(operation("aten::items", "str"));
        put({DICT});
        return value(applied(toPairs, item), depth);
      }
      default: return put({OPAQUE});
    }
  }

 public:
  Writer() { words.reserve(32); }

  void values(const Stack& items, int depth) {
    put({jlong(items.size())});
    for (const IValue& item : items) value(item, depth);
  }

  void handles(const Stack& items) {
    put({jlong(items.size())});
    for (const IValue& item : items) put({HANDLE, own(item)});
  }

  jobject toJava(JNIEnv* env) {
    static auto objectClass = static_cast<jclass>(env->NewGlobalRef(env->FindClass("java/lang/Object")));
    leaves.push_back({{}, words.data(), 'J', words.size() * sizeof(jlong)});
    jobjectArray result = env->NewObjectArray(leaves.size(), objectClass, nullptr);
    if (!result) throw Pending();
    jsize index = 0;
    for (const Leaf& leaf : leaves) {
      jarray array = newArray(env, leaf.kind, leaf.data, leaf.bytes);
      if (!array) throw Pending();
      env->SetObjectArrayElement(result, index++, array);
      env->DeleteLocalRef(array);
    }
    return result;
  }
};

inline jobject failure(JNIEnv* env, std::string_view message) {
  return newArray(env, 'B', message.data(), std::min<size_t>(message.size(), 1 << 20));
}

inline jobject call(JNIEnv* env, jclass, jlong callable, int flags, int threads, jobject words, int length, jobject arrays) {
  try {
    Modes modes(threads, !(flags & NO_INFERENCE_MODE));
    std::vector<jlong> given(length);
    readArray(env, 'J', words, given.data(), length * sizeof(jlong));
    if (env->ExceptionCheck()) return nullptr;
    Stack stack = Reader(env, given.data(), static_cast<jobjectArray>(arrays)).values();
    if (flags & NAMES_OFF) at::NamesMode::set_enabled(false);
    if (callable) pointee<Callable>(callable)(stack);
    Writer writer;
    flags & KEEP ? writer.handles(stack) : writer.values(stack, 0);
    return writer.toJava(env);
  } catch (const Pending&) {
    return nullptr;
  } catch (const c10::Error& error) {
    return failure(env, error.what_without_backtrace());
  } catch (const std::exception& error) {
    return failure(env, error.what());
  }
}

inline jlong dataAddress(jlong tensor) { return reinterpret_cast<jlong>(dataOf(pointee<IValue>(tensor))); }

inline jobject bufferAt(JNIEnv* env, jclass, jlong address, int length) {
  return env->NewDirectByteBuffer(reinterpret_cast<void*>(address), length);
}
}  // namespace tenon
