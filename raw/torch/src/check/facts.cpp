// Prints what the glue assumes of libtorch. check-headers builds it against our headers and against the real ones.
#ifdef OURS
#include "torch_jit.h"
#define EITHER(ours, real) ours
#else
#include <ATen/ATen.h>
#include <ATen/NamedTensor.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>
#include <torch/csrc/inductor/aoti_torch/c/shim.h>
#include <torch/csrc/jit/api/function_impl.h>
#include <torch/csrc/jit/ir/constants.h>
#include <torch/csrc/jit/passes/constant_propagation.h>
#include <torch/csrc/jit/passes/dead_code_elimination.h>
#include <torch/csrc/jit/python/update_graph_executor_opt.h>
#include <torch/csrc/jit/runtime/interpreter.h>
#include <torch/csrc/jit/serialization/import.h>
#define EITHER(ours, real) real
#endif

#include <cstdio>
#include <cstring>
#include <typeinfo>

using namespace torch::jit;
using c10::IValue;
using Tag = IValue::Tag;
using std::declval;

template <class T> struct Exactly {};

// In the Itanium ABI, a pointer to a virtual function is 1 plus its offset in the table.
template <class F> long slot(F function) {
  long offset;
  std::memcpy(&offset, &function, sizeof offset);
  return offset / 8;
}

long inferenceOnly() {
#ifdef OURS
  return c10::AutogradState::kInferenceOnly;
#else
  alignas(8) static char bytes[sizeof(c10::AutogradState)];
  new (bytes) c10::AutogradState(false, true, false, false);
  return bytes[sizeof(std::optional<c10::SafePyObject>)] & 0x1f;
#endif
}

#define FACT(name, number) std::printf("%s = %ld\n", name, long(number));
#define NUMBER(...) FACT(#__VA_ARGS__, (__VA_ARGS__))
#define SIZE(...) NUMBER(sizeof(__VA_ARGS__))
#define MEMBER(T, member) NUMBER(offsetof(T, member)) SIZE(declval<T&>().member)
#define RESULT(...) std::printf("%s -> %s\n", #__VA_ARGS__, typeid(Exactly<decltype(__VA_ARGS__)>).name());
#define KIND(name, code) FACT(#name, EITHER(code, c10::TypeKind::name))

void values() {
  using namespace c10;
  using namespace c10::ivalue;
  MEMBER(ivalue::Object, slots_) RESULT(declval<ivalue::Object&>().copy()) RESULT(declval<ivalue::Object&>().name())
  RESULT(declval<IValue&>().deepcopy(std::nullopt)) MEMBER(InlinedCallStack, callee_) MEMBER(InlinedCallStack, fn_)
  SIZE(DataPtr) NUMBER(slot(&Allocator::allocate)) NUMBER(slot(&Allocator::is_simple_data_ptr))
  NUMBER(slot(&Allocator::raw_deleter)) NUMBER(slot(&Allocator::copy_data))
  MEMBER(intrusive_ptr_target, combined_refcount_) SIZE(intrusive_ptr_target)
  NUMBER(slot(&intrusive_ptr_target::release_resources)) NUMBER(slot(&intrusive_ptr_target::try_incref_pyobject))
  FACT("one weak reference", EITHER(intrusive_ptr_target::kWeakOne, c10::detail::kWeakReferenceCountOne))
  SIZE(IValue) MEMBER(IValue, payload) MEMBER(IValue, tag) SIZE(at::Tensor)
  NUMBER(Tag::None) NUMBER(Tag::Tensor) NUMBER(Tag::Double) NUMBER(Tag::ComplexDouble) NUMBER(Tag::Int)
  NUMBER(Tag::UInt) NUMBER(Tag::Bool) NUMBER(Tag::Tuple) NUMBER(Tag::String) NUMBER(Tag::GenericList)
  NUMBER(Tag::GenericDict) NUMBER(Tag::Device) NUMBER(Tag::Object) NUMBER(Tag::Uninitialized)
  for (uint32_t tag = 2; tag <= uint32_t(Tag::Uninitialized); tag++) {
    FACT("counted", EITHER(IValue(Tag(tag), int64_t(0)).isIntrusivePtr(), IValue::isIntrusivePtrConstexpr(Tag(tag))))
  }
  MEMBER(ConstantString, str_) MEMBER(ComplexHolder, val) SIZE(ComplexHolder)
  MEMBER(ivalue::Tuple, elements_) MEMBER(ivalue::Tuple, type_) SIZE(ivalue::Tuple)
  MEMBER(TupleElements, inlineSize_) MEMBER(TupleElements, elementsVector_) MEMBER(TupleElements, elementsInline_)
  MEMBER(c10::detail::ListImpl, list) SIZE(c10::detail::ListImpl)
  MEMBER(Device, type_) MEMBER(Device, index_) MEMBER(at::Dimname, name_) SIZE(at::Dimname) SIZE(Symbol)
  NUMBER(ScalarType::Byte) NUMBER(ScalarType::Char) NUMBER(ScalarType::Short) NUMBER(ScalarType::Int)
  NUMBER(ScalarType::Long) NUMBER(ScalarType::Half) NUMBER(ScalarType::Float) NUMBER(ScalarType::Double)
  NUMBER(ScalarType::ComplexFloat) NUMBER(ScalarType::ComplexDouble) NUMBER(ScalarType::Bool) NUMBER(ScalarType::QInt8)
  NUMBER(ScalarType::QInt32) NUMBER(ScalarType::BFloat16) NUMBER(ScalarType::UInt16) NUMBER(ScalarType::UInt32)
  NUMBER(ScalarType::UInt64) NUMBER(MemoryFormat::Contiguous) SIZE(ScalarType) SIZE(MemoryFormat)
  RESULT(ConstantString::create(std::string())) RESULT(declval<ivalue::Object&>().getAttr(""))
  RESULT(declval<ivalue::Object&>().type()) RESULT(at::impl::get_opt_names(nullptr))
  RESULT(at::Dimname::fromSymbol(declval<Symbol>())) RESULT(Symbol::fromQualString(""))
  RESULT(at::detail::empty_cpu(declval<c10::ArrayRef<int64_t>>(), ScalarType::Int, false, std::nullopt))
  RESULT(at::_ops::resolve_conj::call(declval<at::Tensor>())) RESULT(at::NamesMode::is_enabled())
  RESULT(aoti_torch_get_dim(nullptr, declval<int64_t*>())) RESULT(aoti_torch_get_dtype(nullptr, declval<int32_t*>()))
  RESULT(aoti_torch_get_sizes(nullptr, declval<int64_t**>())) RESULT(aoti_torch_get_data_ptr(nullptr, declval<void**>()))
}

void types() {
  using namespace c10;
  MEMBER(Type, kind_) SIZE(TypePtr) NUMBER(slot(&Type::is_module)) NUMBER(slot(&Type::str))
  NUMBER(slot(&Type::containedTypes)) RESULT(declval<Type&>().containedTypes())
  RESULT(IValue::TagType<Type>::get(declval<IValue>())) RESULT(declval<ClassType&>().methods())
  // The codes in TorchType.Kind.
  KIND(AnyType, 0) KIND(TensorType, 3) KIND(TupleType, 5) KIND(ListType, 6) KIND(DictType, 7) KIND(NumberType, 8)
  KIND(FloatType, 9) KIND(ComplexType, 10) KIND(IntType, 14) KIND(NoneType, 15) KIND(StringType, 16)
  KIND(GeneratorType, 17) KIND(BoolType, 19) KIND(OptionalType, 20) KIND(VarType, 21) KIND(DeviceObjType, 22)
  KIND(ClassType, 25) KIND(InterfaceType, 28) KIND(QSchemeType, 29) KIND(ScalarTypeType, 30) KIND(LayoutType, 31)
  KIND(MemoryFormatType, 32) KIND(SymIntType, 36) KIND(SymFloatType, 37) KIND(SymBoolType, 38) KIND(UnionType, 39)
  SIZE(Argument) MEMBER(Argument, name_) MEMBER(Argument, type_) MEMBER(Argument, real_type_) MEMBER(Argument, N_)
  MEMBER(Argument, default_value_) MEMBER(Argument, alias_info_) MEMBER(Argument, kwarg_only_)
  SIZE(AliasInfo) MEMBER(AliasInfo, containedTypes_) MEMBER(AliasInfo, isWrite_)
  MEMBER(FunctionSchema, name_) MEMBER(FunctionSchema, arguments_) MEMBER(FunctionSchema, returns_)
  MEMBER(OperatorName, overload_name)
}

void modes() {
  using namespace c10;
  NUMBER(slot(&Error::what_without_backtrace)) NUMBER(slot(&WarningHandler::process)) NUMBER(inferenceOnly())
  FACT("autograd modes", EITHER(offsetof(AutogradState, modes), sizeof(std::optional<SafePyObject>)))
  MEMBER(c10::impl::PODLocalDispatchKeySet, included_) MEMBER(c10::impl::PODLocalDispatchKeySet, excluded_)
  // Setting a bit flips the default, which includes the first key and excludes none of the others.
  FACT("ADInplaceOrView", EITHER(c10::impl::kADInplaceOrViewKey,
                                 DispatchKeySet(DispatchKey::ADInplaceOrView).raw_repr() & default_included_set.raw_repr()))
  FACT("autograd", EITHER(c10::impl::kAutogradKeys, autograd_dispatch_keyset.raw_repr() & ~default_excluded_set.raw_repr()))
  RESULT(AutogradState::get_tls_state()) RESULT(at::get_num_threads()) RESULT(getGraphExecutorOptimize())
}

void graphs() {
  using TensorAttribute = EITHER(ScalarAttribute<void*>, TensorAttr);
  using StringAttribute = EITHER(ScalarAttribute<std::string>, StringAttr);
  MEMBER(TensorAttribute, value_) MEMBER(StringAttribute, value_)
  SIZE(Operation) SIZE(Scope) SIZE(SourceRange) SIZE(Use) MEMBER(Use, user) MEMBER(Use, offset)
  MEMBER(Value, node_) MEMBER(Value, offset_) MEMBER(Value, uses_) MEMBER(Value, type_)
  MEMBER(Node, kind_) MEMBER(Node, inputs_) MEMBER(Node, outputs_) MEMBER(Node, blocks_) MEMBER(Node, owning_block_)
  MEMBER(Node, op_) MEMBER(Node, next_in_graph) MEMBER(Node, values_)
  SIZE(Block) MEMBER(Block, output_) MEMBER(Block, input_) MEMBER(Block, owning_node_)
  SIZE(Graph) MEMBER(Graph, all_nodes) MEMBER(Graph, all_values) MEMBER(Graph, all_blocks) MEMBER(Graph, next_unique_)
  MEMBER(Graph, unique_names_) MEMBER(Graph, name_base_suffix_) MEMBER(Graph, current_scope_) MEMBER(Graph, block_)
  MEMBER(Graph, insert_before_) MEMBER(Graph, predicted_insert_count_) MEMBER(Graph, op_version_)
  MEMBER(GraphFunction, name_.name_) SIZE(Code) SIZE(InterpreterState)
  SIZE(Module) MEMBER(Module, _ivalue_) MEMBER(Module, mem_to_delete_) MEMBER(Module, traced_inputs_)
  MEMBER(Module, register_mutex_) NUMBER(DCESideEffectPolicy::DONT_DELETE_NODES_WITH_SIDE_EFFECTS)
  RESULT(declval<Node&>().getOperation()) RESULT(declval<Node&>().maybeSchema()) RESULT(declval<Node&>().addBlock())
  RESULT(declval<Node&>().addOutput()) RESULT(declval<Graph&>().copy()) RESULT(declval<Graph&>().toString(false))
  RESULT(declval<Graph&>().create(declval<c10::Symbol>(), size_t(0)))
  RESULT(declval<GraphFunction&>().getSchema()) RESULT(declval<GraphFunction&>().optimized_graph())
  RESULT(findOperatorFor(declval<c10::OperatorName>())) RESULT(getAllOperators())
  RESULT(getAllOperatorsFor(declval<c10::Symbol>())) RESULT(load(std::string(), std::nullopt, true))
  RESULT(insertGraph(declval<Graph&>(), declval<Graph&>(), declval<c10::ArrayRef<Value*>>()))
  RESULT(declval<c10::ClassType&>().getForwardHooks()) RESULT(declval<c10::ClassType&>().getForwardPreHooks())
  RESULT(toGraphFunction(declval<Function&>())) RESULT(toIValue(declval<Value*>()))
  RESULT(tryInsertConstant(declval<Graph&>(), declval<IValue>(), std::nullopt, std::nullopt))
}

int main() {
  values();
  types();
  modes();
  graphs();
}
