// The slots of TorchScript objects, and the function that a node was inlined from. A returned address owns a new IValue.
#pragma once

#include "tenon_graph.h"

namespace tenon {

inline c10::ivalue::Object& objectOf(int64_t value) { return *pointee<IValue>(value).as<c10::ivalue::Object>(); }

inline int getSlotCount(int64_t object) { return int(objectOf(object).slots_.size()); }
inline int64_t getSlot(int64_t object, int index) { return own(objectOf(object).slots_.at(index)); }
inline void setSlot(int64_t object, int index, int64_t value) { objectOf(object).slots_.at(index) = pointee<IValue>(value); }
inline std::string getClassName(int64_t object) { return objectOf(object).name(); }
inline int64_t copyShallow(int64_t object) { return own(IValue(IValue::Tag::Object, objectOf(object).copy())); }

inline int64_t copyDeep(int64_t value) {
  Modes modes(1);
  return own(pointee<IValue>(value).deepcopy(std::nullopt));
}

inline std::string getQualifiedName(torch::jit::GraphFunction* function) { return function->name_.qualifiedName_; }

// Null for a node that was not inlined.
inline torch::jit::GraphFunction* getInlinedFunction(Node* node) {
  auto* frame = static_cast<torch::jit::InlinedCallStack*>(node->callstack_.value_or(nullptr));
  while (frame && frame->callee_) frame = *frame->callee_;
  return frame && frame->fn_ ? &torch::jit::toGraphFunction(*frame->fn_) : nullptr;
}

}  // namespace tenon
