// The parts of libtorch 2.10's values and types that the glue touches. The names are libtorch's, because they decide
// the symbols that are linked. A member that is never read stands in only for its size.
// src/check/check-headers compares the layouts with the real headers.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace c10 {

struct intrusive_ptr_target {
  static constexpr uint64_t kWeakOne = uint64_t(1) << 32;
  // Strong references in the low half; weak ones, plus one while any strong one lives, in the high half.
  std::atomic<uint64_t> combined_refcount_{0};

  virtual ~intrusive_ptr_target() {}
  virtual void release_resources() {}
  virtual void incref_pyobject() const noexcept {}
  virtual void decref_pyobject() const noexcept {}
  virtual bool try_incref_pyobject() const noexcept { return false; }
};

struct TensorImpl;
struct UndefinedTensorImpl {
  static UndefinedTensorImpl _singleton;
};

// Gives a new object its first reference.
template <class T> T* counted(T* created) {
  created->combined_refcount_ = intrusive_ptr_target::kWeakOne + 1;
  return created;
}

inline bool isCounted(const void* target) { return target && target != &UndefinedTensorImpl::_singleton; }

inline void retain(void* target) {
  if (isCounted(target)) static_cast<intrusive_ptr_target*>(target)->combined_refcount_++;
}

inline void release(void* pointer) {
  if (!isCounted(pointer)) return;
  auto* target = static_cast<intrusive_ptr_target*>(pointer);
  constexpr uint64_t weakOne = intrusive_ptr_target::kWeakOne;
  uint64_t left = --target->combined_refcount_;
  if (uint32_t(left) != 0) return;
  if (left != weakOne) {
    target->release_resources();
    if ((target->combined_refcount_ -= weakOne) != 0) return;
  }
  delete target;
}

namespace detail {
template <class T> struct intrusive_target_default_null_type;
}

template <class T, class Null = detail::intrusive_target_default_null_type<T>>
struct intrusive_ptr {
  T* target_;
  explicit intrusive_ptr(T* owned) : target_(owned) {}
  intrusive_ptr(const intrusive_ptr&) = delete;
  ~intrusive_ptr() { release(target_); }
};

template <class T> struct ArrayRef {
  const T* Data;
  size_t Length;
};

struct Symbol {
  uint32_t value;
  explicit Symbol(uint32_t value) : value(value) {}
  operator uint32_t() const { return value; }
  static Symbol fromQualString(const std::string& name);
  const char* toQualString() const;
  const char* toUnqualString() const;
};

struct SymbolHash {
  size_t operator()(Symbol symbol) const { return symbol.value; }
};

enum class ScalarType : int8_t {
  Byte, Char, Short, Int, Long, Half, Float, Double, ComplexHalf, ComplexFloat, ComplexDouble, Bool,
  QInt8, QUInt8, QInt32, BFloat16, UInt16 = 27, UInt32, UInt64
};
enum class MemoryFormat : int8_t { Contiguous };
struct Device {
  int8_t type_, index_;
};

using DeleterFnPtr = void (*)(void*);
struct DataPtr {
  void* ptr_[3];
  Device device_;
  ~DataPtr() {}  // Not trivial, as in libtorch, so that it is returned through memory.
};

struct Allocator {
  virtual ~Allocator() = default;
  virtual DataPtr allocate(size_t bytes) = 0;
  virtual bool is_simple_data_ptr(const DataPtr& data) const = 0;
  virtual DeleterFnPtr raw_deleter() const = 0;
  virtual void copy_data(void* to, const void* from, size_t bytes) const = 0;
};
Allocator* GetCPUAllocator();
void SetCPUAllocator(Allocator* allocator, uint8_t priority);

struct Type {
  template <class T> struct SingletonOrSharedTypePtr {
    std::shared_ptr<T> repr_;
  };
  int kind_;

  virtual void annotation_str_impl() = 0;
  virtual void equals() = 0;
  virtual void symmetric() = 0;
  virtual void isSubtypeOfExt() = 0;
  virtual bool is_module() const = 0;
  virtual std::string str() const = 0;
  virtual void repr_str() = 0;
  virtual void isUnionType() = 0;
  virtual void requires_grad() = 0;
  virtual ~Type() = 0;
  virtual void hasFreeVariables() = 0;
  virtual ArrayRef<SingletonOrSharedTypePtr<Type>> containedTypes() const = 0;
};
using TypePtr = Type::SingletonOrSharedTypePtr<Type>;

struct IValue {
  enum class Tag : uint32_t {
    None, Tensor, Storage, Double, ComplexDouble, Int, UInt, SymInt, SymFloat, SymBool, Bool, Tuple, String, Blob,
    GenericList, GenericDict, Future, Await, Device, Stream, Object, PyObject, Uninitialized
  };
  template <class T> struct TagType {
    static TypePtr get(const IValue& value);
  };

  int64_t payload = 0;
  Tag tag = Tag::None;

  IValue() = default;
  IValue(Tag tag, int64_t bits) : payload(bits), tag(tag) {}
  IValue(Tag tag, void* owned) : payload(reinterpret_cast<int64_t>(owned)), tag(tag) {}
  template <class T> IValue(Tag tag, const intrusive_ptr<T>& shared) : IValue(tag, shared.target_) {
    retain(shared.target_);
  }
  IValue(const IValue& other) : payload(other.payload), tag(other.tag) {
    if (isIntrusivePtr()) retain(as<void>());
  }
  IValue(IValue&& other) noexcept : payload(other.payload), tag(other.tag) { other.tag = Tag::None; }
  IValue& operator=(IValue other) noexcept {
    std::swap(payload, other.payload);
    std::swap(tag, other.tag);
    return *this;
  }
  ~IValue() {
    if (isIntrusivePtr()) release(as<void>());
  }

  bool isIntrusivePtr() const {
    return tag != Tag::None && tag != Tag::Double && tag != Tag::Int && tag != Tag::UInt && tag != Tag::Bool &&
           tag != Tag::Device && tag != Tag::Uninitialized;
  }
  IValue deepcopy(std::optional<Device> device) const;
  template <class T> T* as() const { return reinterpret_cast<T*>(payload); }
};

struct ClassType;

namespace ivalue {
struct ConstantString : intrusive_ptr_target {
  std::string str_;
  static intrusive_ptr<ConstantString> create(std::string text);
};

struct ComplexHolder : intrusive_ptr_target {
  alignas(16) double val[2];
};

// Holds up to three elements in place, or else a vector.
struct TupleElements {
  size_t inlineSize_ = 0;
  union {
    std::vector<IValue> elementsVector_;
    IValue elementsInline_[3];
  };
  explicit TupleElements(std::vector<IValue> elements) : elementsVector_(std::move(elements)) {}
  ~TupleElements() {
    if (inlineSize_ == 0) elementsVector_.~vector();
    for (size_t i = 0; i < inlineSize_; i++) elementsInline_[i].~IValue();
  }
};

struct Tuple : intrusive_ptr_target {
  TupleElements elements_;
  TypePtr type_;
  explicit Tuple(std::vector<IValue> elements) : elements_(std::move(elements)) {}
};

struct Object : intrusive_ptr_target {
  void* type_[8];
  std::vector<IValue> slots_;
  intrusive_ptr<Object> copy() const;
  std::string name() const;
  IValue getAttr(const std::string& name) const;
  void setAttr(const std::string& name, IValue value);
  std::shared_ptr<ClassType> type() const;
};
}  // namespace ivalue

namespace detail {
struct ListImpl : intrusive_ptr_target {
  std::vector<IValue> list;
  TypePtr elementType;
  ListImpl(std::vector<IValue> list, TypePtr elementType);
};
}  // namespace detail

struct AliasInfo {
  std::unordered_set<Symbol, SymbolHash> beforeSets_, afterSets_;
  std::vector<AliasInfo> containedTypes_;
  bool isWrite_;
};

struct Argument {
  std::string name_;
  TypePtr type_, real_type_;
  std::optional<int32_t> N_;
  std::optional<IValue> default_value_;
  std::unique_ptr<AliasInfo> alias_info_;
  bool kwarg_only_, is_out_;
};

struct OperatorName {
  std::string name, overload_name;
};

struct FunctionSchema {
  OperatorName name_;
  std::vector<Argument> arguments_, returns_;
  bool is_vararg_, is_varret_;
};
std::ostream& operator<<(std::ostream& out, const FunctionSchema& schema);

struct Error : std::exception {
  const char* what() const noexcept override;
  virtual const char* what_without_backtrace() const noexcept = 0;
};

class Warning;
struct WarningHandler {
  virtual ~WarningHandler() = default;
  virtual void process(const Warning& warning) = 0;
};
namespace WarningUtils {
WarningHandler* get_warning_handler() noexcept;
void set_warning_handler(WarningHandler* handler) noexcept;
}  // namespace WarningUtils

struct AutogradState {
  void* graph_exec_group_[3];
  // From the lowest bit: gradients, inference mode, forward gradients, multithreading, view replay.
  uint8_t modes;
  static constexpr uint8_t kInferenceOnly = 2;
  static AutogradState& get_tls_state();
};

namespace impl {
// The dispatch keys of this thread, as differences from the defaults.
struct PODLocalDispatchKeySet {
  uint64_t included_, excluded_;
};
#ifdef __APPLE__
// Mach-O exports only the access function that this spelling calls.
extern thread_local PODLocalDispatchKeySet raw_local_dispatch_key_set;
#else
extern __thread PODLocalDispatchKeySet raw_local_dispatch_key_set;
#endif
constexpr uint64_t kADInplaceOrViewKey = 0x800000000, kAutogradKeys = 0x7000000000;
}  // namespace impl
}  // namespace c10

namespace at {
struct TensorBase {
  c10::intrusive_ptr<c10::TensorImpl> impl_;
};
struct Tensor : TensorBase {};

struct Dimname {
  c10::Symbol name_;
  uint8_t type_;
  static Dimname fromSymbol(c10::Symbol name);
};

struct NamesMode {
  static bool is_enabled();
  static void set_enabled(bool enabled);
};

int get_num_threads();
const TensorBase& internal_set_names_inplace(const TensorBase& tensor, std::vector<Dimname>&& names, bool validate);

namespace impl {
std::optional<c10::ArrayRef<Dimname>> get_opt_names(const c10::TensorImpl* tensor);
}
namespace detail {
TensorBase empty_cpu(c10::ArrayRef<int64_t> size, c10::ScalarType, bool pinned, std::optional<c10::MemoryFormat>);
}
namespace _ops {
struct contiguous { static Tensor call(const Tensor&, c10::MemoryFormat); };
struct dequantize_self { static Tensor call(const Tensor&); };
struct resolve_conj { static Tensor call(const Tensor&); };
struct resolve_neg { static Tensor call(const Tensor&); };
struct to_dense { static Tensor call(const Tensor&, std::optional<c10::ScalarType>, std::optional<bool>); };
struct view_dtype { static Tensor call(const Tensor&, c10::ScalarType); };
}  // namespace _ops
}  // namespace at

extern "C" {
// libtorch's stable C interface. Each returns 0 on success.
int32_t aoti_torch_get_data_ptr(const at::TensorBase* tensor, void** data);
int32_t aoti_torch_get_dim(const at::TensorBase* tensor, int64_t* rank);
int32_t aoti_torch_get_dtype(const at::TensorBase* tensor, int32_t* dtype);
int32_t aoti_torch_get_sizes(const at::TensorBase* tensor, int64_t** sizes);
int32_t aoti_torch_library_def(void* library, const char* schema);
int32_t aoti_torch_library_impl(void* library, const char* name, void (*kernel)(uint64_t*, uint64_t, uint64_t));
int32_t aoti_torch_library_init_fragment(const char* space, const char* file, uint32_t line, void** library);
int32_t aoti_torch_library_init_impl(const char* space, const char* key, const char* file, uint32_t line, void** library);
}
