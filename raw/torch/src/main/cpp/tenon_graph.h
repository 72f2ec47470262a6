// What editing a graph needs beyond libtorch's exported members. An address that is returned owns a new IValue,
// unless it is 0 or its comment says that it is borrowed.
#pragma once

#include <sstream>

#include "tenon_modes.h"

namespace tenon {
using c10::IValue;
using torch::jit::Node;
using torch::jit::Stack;
using torch::jit::Value;
using Callable = std::function<void(Stack&)>;
using GraphRef = std::shared_ptr<torch::jit::Graph>;
using Operators = std::vector<std::shared_ptr<torch::jit::Operator>>;

template <class T> T& pointee(int64_t address) { return *reinterpret_cast<T*>(address); }
template <class T> int64_t own(T value) { return reinterpret_cast<int64_t>(new T(std::move(value))); }
template <class T> void dispose(T* owned) { delete owned; }
inline const at::Tensor& tensorOf(const IValue& value) { return reinterpret_cast<const at::Tensor&>(value.payload); }

inline void freeValue(int64_t value) { delete &pointee<IValue>(value); }
inline int tagOf(int64_t value) { return int(pointee<IValue>(value).tag); }
inline int64_t payloadOf(int64_t value) { return pointee<IValue>(value).payload; }

inline int symbol(const char* name) { return c10::Symbol::fromQualString(name); }
inline const char* symbolName(int symbol) { return c10::Symbol(symbol).toQualString(); }

inline GraphRef* newGraph() { return new GraphRef(std::make_shared<torch::jit::Graph>()); }
inline GraphRef* copyGraph(GraphRef* graph) { return new GraphRef((*graph)->copy()); }
inline void parseGraph(GraphRef* graph, const std::string& text) { torch::jit::parseIR(text, graph->get(), false); }

// With the optimiser off, as here, one round of inlining goes one call deep.
inline void inlineCalls(GraphRef* graph) {
  Modes modes(1);
  for (size_t values = 0; values != (*graph)->next_unique_;) {
    values = (*graph)->next_unique_;
    torch::jit::Inline(**graph);
  }
  torch::jit::InlineForkWait(*graph);
}

inline void removeDeadCode(GraphRef* graph) { torch::jit::EliminateDeadCode(*graph, {}); }

inline void foldConstants(GraphRef* graph, bool tensorsToo) {
  Modes modes(1);
  tensorsToo ? torch::jit::ConstantPropagation(*graph, true) : torch::jit::ConstantPropagationImmutableTypes(*graph);
}

// Nodes that use the value have cached an overload that may no longer fit.
inline void setType(Value* value, const c10::TypePtr& type) {
  value->type_ = type;
  for (auto& use : value->uses_) use.user->op_ = nullptr;
}
inline void copyType(Value* to, Value* from) { setType(to, from->type_); }
inline void setTypeOf(Value* to, int64_t value) { setType(to, IValue::TagType<c10::Type>::get(pointee<IValue>(value))); }

// Null if the value can't be a constant.
inline Value* appendConstant(GraphRef* graph, int64_t value) {
  return torch::jit::tryInsertConstant(**graph, pointee<IValue>(value), std::nullopt, std::nullopt).value_or(nullptr);
}

// libtorch refuses prepacked tensors and parameters as new constants, but runs them.
inline void replaceTensor(Node* constant, int64_t tensor) {
  void*& held = static_cast<torch::jit::ScalarAttribute<void*>*>(constant->values_.at(0))->value_;
  IValue replaced(IValue::Tag::Tensor, held);
  c10::retain(held = pointee<IValue>(tensor).as<void>());
}

inline int64_t constantOf(Value* value) {
  std::optional<IValue> constant = torch::jit::toIValue(value);
  return constant ? own(*constant) : 0;
}

// Of prim::GetAttr and prim::SetAttr, whose only attribute it is.
inline const std::string& attributeName(Node* node) {
  return static_cast<torch::jit::ScalarAttribute<std::string>*>(node->values_.at(0))->value_;
}

inline int64_t attributeOf(int64_t object, Node* getAttr) {
  return own(pointee<IValue>(object).as<c10::ivalue::Object>()->getAttr(attributeName(getAttr)));
}

inline void clearAttribute(int64_t object, const std::string& name) {
  pointee<IValue>(object).as<c10::ivalue::Object>()->setAttr(name, {});
}

// Of the methods, the hooks before forward, or those after it. Null past the last one.
inline torch::jit::GraphFunction* functionOf(int64_t module, int list, size_t index) {
  auto type = pointee<IValue>(module).as<c10::ivalue::Object>()->type();
  auto& functions = list == 0 ? type->methods() : list == 1 ? type->getForwardPreHooks() : type->getForwardHooks();
  return index < functions.size() ? &torch::jit::toGraphFunction(*functions[index]) : nullptr;
}

// Appends a copy of a graph that has one output, fed with a node's inputs.
inline Value* appendGraph(GraphRef* graph, GraphRef* callee, Node* arguments) {
  return torch::jit::insertGraph(**graph, **callee, {arguments->inputs_.data(), arguments->inputs_.size()}).at(0);
}

// libtorch would simplify each callee before its caller, at several times the cost of doing it once at the end. That
// step also turns autocast blocks into casts.
inline GraphRef* graphOf(torch::jit::GraphFunction* method) {
  Modes modes(1);
  GraphRef graph = method->optimized_graph()->copy();
  inlineCalls(&graph);
  torch::jit::preoptimizeGraph(graph, false);
  return new GraphRef(graph);
}

inline Operators* operatorsNamed(const std::string& name) {
  return new Operators(name.empty() ? torch::jit::getAllOperators()
                                    : torch::jit::getAllOperatorsFor(c10::Symbol::fromQualString(name)));
}

// An operator's own accessors aren't exported, but those of a node that holds it are.
template <class F> auto throughNode(const torch::jit::Operator* op, F read) {
  GraphRef graph = std::make_shared<torch::jit::Graph>();
  Node* node = graph->create(c10::Symbol(0), 0);
  node->op_ = op;
  return read(node);
}

inline const c10::FunctionSchema* schemaAt(Operators* operators, size_t index) {
  return throughNode(operators->at(index).get(), [](Node* node) { return node->maybeSchema(); });
}

inline Callable operation(const char* name, const char* overload) {
  auto op = torch::jit::findOperatorFor({name, overload});
  if (!op) throw std::invalid_argument(std::string("no operator ") + name);
  return throughNode(op.get(), [](Node* node) { return node->getOperation().op_; });
}

inline int64_t operatorCallable(const char* name, const char* overload) { return own(operation(name, overload)); }

inline int64_t graphCallable(GraphRef* graph) {
  torch::jit::Code code(*graph, "", 0);
  return own(Callable([code](Stack& stack) { torch::jit::InterpreterState(code, at::launch).run(stack); }));
}

// Takes a file's name, and gives its module on the CPU and in eval mode.
inline int64_t loadCallable() {
  return own(Callable([](Stack& stack) {
    auto module = torch::jit::load(stack.at(0).as<c10::ivalue::ConstantString>()->str_, c10::Device{0, -1}, true);
    module.train(false);
    stack[0] = IValue(IValue::Tag::Object, module._ivalue_);
  }));
}

inline void freeCallable(int64_t callable) { delete &pointee<Callable>(callable); }

inline std::string textOf(const c10::FunctionSchema* schema) {
  std::ostringstream text;
  text << *schema;
  return text.str();
}

inline c10::Type* containedType(c10::Type* type, size_t index) {
  auto contained = type->containedTypes();
  return index < contained.Length ? contained.Data[index].repr_.get() : nullptr;
}

// Borrowed from the schema.
inline int64_t defaultOf(c10::Argument* argument) {
  return argument->default_value_ ? reinterpret_cast<int64_t>(&*argument->default_value_) : 0;
}

inline bool isWritten(c10::Argument* argument) {
  auto* alias = argument->alias_info_.get();
  return alias && (alias->isWrite_ || (!alias->containedTypes_.empty() && alias->containedTypes_[0].isWrite_));
}
}  // namespace tenon
