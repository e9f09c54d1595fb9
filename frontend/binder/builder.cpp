#include "frontend/binder/builder.h"

#include <algorithm>

#include "frontend/input_limits.h"
#include "frontend/refusal.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

std::string key_of(const ir::Value& value) {
  return std::visit(ir::Overloaded{[](std::monostate) { return std::string(); },
                                   [](const auto& known) { return fmt::format("={}", known); }},
                    value);
}

/// What tells an expression from others with the same operands; nothing for those that bind columns or name nodes.
std::optional<std::string> key_of(const ir::ExprKind& kind) {
  if (const auto* literal = std::get_if<ir::Literal>(&kind)) return "literal" + key_of(literal->value);
  if (const auto* call = std::get_if<ir::Call>(&kind)) return fmt::format("call{}", ir::index(call->function));
  if (const auto* call = std::get_if<ir::HostCall>(&kind)) return fmt::format("host{}", ir::index(call->function));
  if (const auto* read = std::get_if<ir::VariableRef>(&kind))
    return fmt::format("variable{}", ir::index(read->variable));
  if (std::holds_alternative<ir::Now>(kind)) return "now";
  return std::nullopt;
}

}  // namespace

void Builder::begin_statement(ir::Span where) {
  graph.statements.add({.where = where});
  here = where;
  context.reset();
  interned_ = {};
}

ExprId Builder::add(ir::ExprKind kind, ir::Type type) {
  std::optional<std::string> key = key_of(kind);
  if (key) {
    for (const ExprId operand : ir::operands_of(kind)) *key += fmt::format(" {}", ir::index(operand));
    *key += " " + ir::to_string(type);
    if (const auto found = interned_.find(*key); found != interned_.end()) return found->second;
  }
  const ExprId id = graph.exprs.add({std::move(kind), type, here});
  check_weight();
  if (key) interned_.emplace(std::move(*key), id);
  return id;
}

void Builder::check_weight() {
  Weight weight;
  while (weights_.size() < graph.exprs.size()) {
    weight = {};
    for (const ExprId operand : ir::operands_of(graph[static_cast<ExprId>(weights_.size())].kind)) {
      weight.depth = std::max(weight.depth, weights_[operand].depth + 1);
      weight.size += weights_[operand].size;
    }
    weights_.add(weight);
  }
  if (weight.depth > limit::kExpandedDepth || weight.size > limit::kExpandedSize) {
    refuse(here, "this expression is too large once it is written out", "compute a part of it in an earlier statement");
  }
  check_program_size();
}

/// It is reported once, and all that follows is refused at its first expression.
void Builder::check_program_size() {
  if (std::max(program_size_, graph.exprs.size() / 2) <= limit::kProgramSize) return;
  if (std::exchange(is_too_large_, true)) throw Refusal{};
  refuse(here, fmt::format("written out, the queries up to here have more than {} operations", limit::kProgramSize),
         "compute what statements share in an earlier one, or keep constants in a table");
}

void check_sort_keys(std::size_t count, ir::Span where) {
  if (count > limit::kSortKeys)
    refuse(where, fmt::format("rows may be sorted by at most {} keys", limit::kSortKeys), "combine some of them");
}

std::optional<double> Builder::constant_number(ExprId id) const {
  if (const auto whole = constant<std::int64_t>(id)) return static_cast<double>(*whole);
  return constant<double>(id);
}

std::optional<ColumnId> Builder::as_column(ExprId id) const {
  const auto* reference = std::get_if<ir::ColumnRef>(&graph[id].kind);
  return reference ? std::optional(reference->column) : std::nullopt;
}

ExprId Builder::ref(ColumnId column) {
  if (const auto found = references_.find(column); found != references_.end()) return found->second;
  return references_[column] = add(ir::ColumnRef{column}, graph[column].type);
}

ExprId Builder::call(Function function, std::vector<ExprId> arguments, ir::Type result) {
  return add(ir::Call{function, std::move(arguments)}, result);
}

ExprId Builder::apply(Function function, std::vector<ExprId> arguments) {
  const ir::Type result = type(arguments.back());
  return call(function, std::move(arguments), result);
}

ExprId Builder::test(Function function, std::vector<ExprId> arguments) {
  return call(function, std::move(arguments), ir::kBoolean);
}

// Casts that cannot change a literal's value are made here, so that sizes and counts stay literals.
ExprId Builder::cast(ExprId value, ir::Type to) {
  const ir::Type from = type(value);
  if (from == to) return value;
  if (constant<std::monostate>(value)) return null(to);
  const auto whole = constant<std::int64_t>(value);
  const bool fits = to == ir::kLong || (to == ir::kInt && whole && *whole == static_cast<std::int32_t>(*whole));
  if (whole && fits) return add(ir::Literal{*whole}, to);
  if (const auto number = constant_number(value); number && to == ir::kDouble) return float64(*number);
  return call(Function::cast, {value}, to);
}

ExprId Builder::all(std::vector<ExprId> conditions) {
  if (conditions.empty()) return boolean(true);
  return conditions.size() == 1 ? conditions.front() : test(Function::logical_and, std::move(conditions));
}

ExprId Builder::any(std::vector<ExprId> conditions) {
  if (conditions.empty()) return boolean(false);
  return conditions.size() == 1 ? conditions.front() : test(Function::logical_or, std::move(conditions));
}

std::optional<ExprId> Builder::both(std::optional<ExprId> first, std::optional<ExprId> second) {
  if (first && second) return all({*first, *second});
  return first ? first : second;
}

ExprId Builder::choose(ExprId condition, ExprId then, ExprId otherwise) {
  if (const auto known = constant<bool>(condition)) return *known ? then : otherwise;
  return apply(Function::choose, {condition, then, otherwise});
}

ExprId Builder::share(ExprId value, Assignments& lets) {
  if (ir::operands_of(graph[value].kind).empty() && !std::holds_alternative<ir::Fold>(graph[value].kind)) return value;
  lets.push_back({column("value", type(value)), value});
  return ref(lets.back().column);
}

ExprId Builder::with(const Assignments& lets, ExprId body) {
  if (lets.empty()) return body;
  ir::ColumnSet needed = ir::columns_read(graph, body);
  for (auto let = lets.rbegin(); let != lets.rend(); ++let) {
    if (!needed.contains(let->column)) continue;
    needed.merge(ir::columns_read(graph, let->value));
    body = add(ir::Let{let->column, let->value, body}, type(body));
  }
  return body;
}

ExprId Builder::substitute(ExprId root, const std::map<ExprId, ExprId>& replacements) {
  if (replacements.empty()) return root;
  std::map<ExprId, ExprId> rebuilt;
  for (const ExprId id : ir::subexpressions(graph, {root})) {
    if (const auto found = replacements.find(id); found != replacements.end()) {
      rebuilt[id] = found->second;
      continue;
    }
    ir::Expr expr = graph[id];
    ir::for_each_operand(expr.kind, [&](ExprId& operand) { operand = rebuilt.at(operand); });
    const Override at(here, expr.where);
    rebuilt[id] = ir::operands_of(expr.kind) == ir::operands_of(graph[id].kind) ? id : add(expr.kind, expr.type);
  }
  return rebuilt.at(root);
}

NodeId Builder::node(ir::Op op, std::vector<NodeId> inputs, ir::Schema output) {
  for (const ExprId id : ir::exprs_of(op)) program_size_ += ir::index(id) < weights_.size() ? weights_[id].size : 1;
  check_program_size();
  return graph.nodes.add({std::move(op), std::move(inputs), std::move(output), here, statement(), context});
}

NodeId Builder::then(NodeId input, ir::Op op) {
  ir::Schema output = graph[input].output;
  for (const ColumnId computed : ir::columns_defined(graph, op)) output.push_back(computed);
  return node(std::move(op), {input}, std::move(output));
}

NodeId Builder::producing(ir::Op op, std::vector<NodeId> inputs) {
  ir::Schema output = ir::columns_defined(graph, op);
  return node(std::move(op), std::move(inputs), std::move(output));
}

}  // namespace eplc::frontend
