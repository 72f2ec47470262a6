// The parts of libtorch 2.10's graphs, modules and interpreter that the glue touches. See torch_values.h.
#pragma once

#include <functional>
#include <unordered_map>

#include "torch_values.h"

namespace torch::jit {
using Stack = std::vector<c10::IValue>;
struct Block;
struct Graph;
struct Node;
struct Operator;

struct Operation {
  std::function<void(Stack&)> op_;
};

struct Scope : c10::intrusive_ptr_target {
  void* parent_;
  c10::Symbol name_;
  Scope();
};

struct SourceRange {
  std::shared_ptr<void> source_view_;
  size_t position_[7];
};

struct Use {
  Node* user;
  size_t offset;
};

struct Value {
  void* vtable;
  Node* node_;
  size_t offset_, unique_;
  std::vector<Use> uses_;
  std::string unique_name_;
  c10::TypePtr type_;

  void replaceAllUsesWith(Value* other);
  void replaceAllUsesAfterNodeWith(const Node* node, Value* other);
};

template <class T> struct ScalarAttribute {
  void* vtable;
  c10::Symbol name;
  T value_;
};

struct Node {
  void* vtable;
  c10::Symbol kind_;
  std::vector<Value*> inputs_, outputs_;
  std::vector<Block*> blocks_;
  Graph* graph_;
  Block* owning_block_;
  std::optional<SourceRange> source_range_;
  void* scope_;
  std::optional<void*> callstack_;
  const Operator* op_;
  int64_t topo_position_;
  std::shared_ptr<void> wrap_;
  std::optional<std::string> historic_schema_name_;
  Node* next_in_graph[2];
  std::vector<void*> values_;

  Block* addBlock();
  Value* addInput(Value* value);
  Value* addOutput();
  void cloneFrom(Node* other);
  void destroy();
  void eraseOutput(size_t index);
  Operation getOperation() const;
  bool hasSideEffects() const;
  Node* insertBefore(Node* other);
  bool isBefore(const Node* other) const;
  const c10::FunctionSchema* maybeSchema() const;
  void moveBefore(Node* other);
  Value* replaceInput(size_t index, Value* value);
};

struct Block {
  void* vtable;
  Graph* graph_;
  Node* output_;
  Node* input_;
  Node* owning_node_;
  std::shared_ptr<void> wrap_;
  Block(Graph* graph, Node* owner);
};

struct Graph : std::enable_shared_from_this<Graph> {
  std::unordered_set<const void*> all_nodes, all_values, all_blocks;
  size_t next_unique_ = 0;
  std::unordered_map<std::string, Value*> unique_names_;
  std::unordered_map<std::string, size_t> name_base_suffix_;
  Scope* current_scope_ = c10::counted(new Scope());
  Block* block_ = new Block(this, nullptr);
  Node* insert_before_ = block_->output_;
  int64_t predicted_insert_count_ = 0;
  std::optional<size_t> op_version_;

  Graph() = default;
  ~Graph();
  std::shared_ptr<Graph> copy();
  Node* create(c10::Symbol kind, size_t outputs);
  std::string toString(bool sourceLocations) const;
};

struct Function;

struct InlinedCallStack : c10::intrusive_ptr_target {
  std::optional<InlinedCallStack*> callee_;
  Function* fn_;
};
struct GraphFunction {
  void* vtable;
  struct {
    std::vector<std::string> atoms_;
    std::string qualifiedName_, prefix_, name_;
  } name_;
  const c10::FunctionSchema& getSchema() const;
  std::shared_ptr<Graph> optimized_graph() const;
};

struct Module {
  c10::intrusive_ptr<c10::ivalue::Object> _ivalue_;
  std::shared_ptr<void> mem_to_delete_;
  c10::intrusive_ptr<void> traced_inputs_;
  std::shared_ptr<void> register_mutex_;
  void train(bool on);
};

struct Code {
  std::shared_ptr<void> pImpl;
  Code(const std::shared_ptr<Graph>& graph, std::string name, size_t remainingBailoutDepth);
};

struct InterpreterState {
  c10::intrusive_ptr<void> pImpl;
  InterpreterState(const Code& code, std::function<void(std::function<void()>)> taskLauncher);
  void run(Stack& stack);
};

enum class DCESideEffectPolicy : uint8_t { DONT_DELETE_NODES_WITH_SIDE_EFFECTS };

bool ConstantPropagation(std::shared_ptr<Graph>& graph, bool ignoreCustomClasses);
bool ConstantPropagationImmutableTypes(std::shared_ptr<Graph>& graph);
void EliminateDeadCode(const std::shared_ptr<Graph>& graph, DCESideEffectPolicy policy);
void Inline(Graph& graph);
void InlineForkWait(const std::shared_ptr<Graph>& graph);
std::shared_ptr<Operator> findOperatorFor(const c10::OperatorName& name);
const std::vector<std::shared_ptr<Operator>> getAllOperators();
const std::vector<std::shared_ptr<Operator>>& getAllOperatorsFor(c10::Symbol name);
bool getGraphExecutorOptimize();
std::vector<Value*> insertGraph(Graph& graph, Graph& callee, c10::ArrayRef<Value*> inputs);
Module load(const std::string& file, std::optional<c10::Device> device, bool loadDebugFiles);
void parseIR(const std::string& text, Graph* graph, bool parseTensorConstants);
void preoptimizeGraph(std::shared_ptr<Graph>& graph, bool disableAutocast);
void setGraphExecutorOptimize(bool optimize);
GraphFunction& toGraphFunction(Function& function);
std::optional<c10::IValue> toIValue(const Value* value);
std::optional<Value*> tryInsertConstant(
    Graph& graph, const c10::IValue& value, std::optional<SourceRange>, std::optional<c10::intrusive_ptr<Scope>>);
}  // namespace torch::jit

namespace c10 {
struct ClassType {
  const std::vector<torch::jit::Function*>& methods() const;
  const std::vector<torch::jit::Function*>& getForwardHooks() const;
  const std::vector<torch::jit::Function*>& getForwardPreHooks() const;
};
}  // namespace c10

namespace at {
void launch(std::function<void()> task);
}
