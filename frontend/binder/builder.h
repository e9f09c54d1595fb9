#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/graph.h"

namespace eplc::frontend {

using ir::ColumnId;
using ir::ExprId;
using ir::Function;
using ir::NodeId;
using Assignments = std::vector<ir::Assignment>;

/// Gives a variable another value until the end of the block.
template <class T>
class Override {
 public:
  template <class U>
  Override(T& variable, U value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  Override(const Override&) = delete;
  ~Override() { variable_ = std::move(saved_); }

 private:
  T& variable_;
  T saved_;
};
template <class T, class U>
Override(T&, U) -> Override<T>;

/// Adds expressions and nodes to a graph. Within a statement, equal expressions get one id, so comparing ids tells
/// whether a select item is a group key.
class Builder {
 public:
  ir::Graph graph;
  /// The text, and the context, that whatever is added now belongs to.
  ir::Span here;
  std::optional<ir::ContextId> context;

  void begin_statement(ir::Span where);
  ir::StatementId statement() const { return static_cast<ir::StatementId>(graph.statements.size() - 1); }

  ExprId add(ir::ExprKind kind, ir::Type type);
  ir::Type type(ExprId id) const { return graph[id].type; }
  /// The value of an expression that is a literal of that representation.
  template <class T>
  std::optional<T> constant(ExprId id) const {
    const auto* literal = std::get_if<ir::Literal>(&graph[id].kind);
    const T* value = literal ? std::get_if<T>(&literal->value) : nullptr;
    return value ? std::optional(*value) : std::nullopt;
  }
  std::optional<double> constant_number(ExprId id) const;
  std::optional<ColumnId> as_column(ExprId id) const;

  ExprId null(ir::Type type) { return add(ir::Literal{}, type); }
  ExprId boolean(bool value) { return add(ir::Literal{value}, ir::kBoolean); }
  ExprId int32(std::int32_t value) { return add(ir::Literal{std::int64_t{value}}, ir::kInt); }
  ExprId int64(std::int64_t value) { return add(ir::Literal{value}, ir::kLong); }
  ExprId float64(double value) { return add(ir::Literal{value}, ir::kDouble); }
  ExprId string(std::string value) { return add(ir::Literal{std::move(value)}, ir::kString); }
  ExprId now() { return add(ir::Now{}, ir::kLong); }

  ColumnId column(std::string name, ir::Type type) { return graph.columns.add({std::move(name), type}); }
  ExprId ref(ColumnId column);

  ExprId call(Function function, std::vector<ExprId> arguments, ir::Type result);
  /// A call whose result has the type of its last argument.
  ExprId apply(Function function, std::vector<ExprId> arguments);
  /// A call whose result is a boolean.
  ExprId test(Function function, std::vector<ExprId> arguments);
  ExprId cast(ExprId value, ir::Type to);
  ExprId all(std::vector<ExprId> conditions);
  ExprId any(std::vector<ExprId> conditions);
  std::optional<ExprId> both(std::optional<ExprId> first, std::optional<ExprId> second);
  ExprId negation(ExprId condition) { return test(Function::logical_not, {condition}); }
  /// True where `condition` is false or null.
  ExprId unless(ExprId condition) { return negation(test(Function::is_true, {condition})); }
  ExprId is_null(ExprId value) { return test(Function::is_null, {value}); }
  ExprId is_present(ExprId value) { return negation(is_null(value)); }
  ExprId choose(ExprId condition, ExprId then, ExprId otherwise);
  /// `value` where `condition` holds, else null.
  ExprId only_if(ExprId condition, ExprId value) { return choose(condition, value, null(type(value))); }

  /// An expression for `value` that is cheap to use twice. What uses it must then be wrapped `with(lets, ...)`.
  ExprId share(ExprId value, Assignments& lets);
  ExprId with(const Assignments& lets, ExprId body);
  ExprId substitute(ExprId root, const std::map<ExprId, ExprId>& replacements);

  NodeId node(ir::Op op, std::vector<NodeId> inputs, ir::Schema output);
  /// A node that passes on the columns of `input`, and those that it computes.
  NodeId then(NodeId input, ir::Op op);
  /// A node whose output is just what it computes.
  NodeId producing(ir::Op op, std::vector<NodeId> inputs);
  NodeId filter(NodeId input, std::optional<ExprId> keep) { return keep ? then(input, ir::Filter{*keep}) : input; }

 private:
  /// Of an expression written out as a tree.
  struct Weight {
    std::size_t depth = 1;
    std::size_t size = 1;
  };
  void check_weight();
  void check_program_size();

  std::unordered_map<std::string, ExprId> interned_;
  std::unordered_map<ColumnId, ExprId> references_;
  ir::Table<ExprId, Weight> weights_;
  /// The operations of all operators so far.
  std::size_t program_size_ = 0;
  bool is_too_large_ = false;
};

/// Refuses the key at `where` if, with it, there are too many.
void check_sort_keys(std::size_t count, ir::Span where);

}  // namespace eplc::frontend
