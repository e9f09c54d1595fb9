#include "ir/walk.h"

#include <algorithm>
#include <map>

#include "ir/diagnostics.h"

namespace eplc::ir {
namespace {

void gather(const Graph& graph, ExprId id, std::set<ExprId>& seen, std::vector<ExprId>& found) {
  if (!seen.insert(id).second) return;
  for (const ExprId operand : operands_of(graph[id].kind)) gather(graph, operand, seen, found);
  found.push_back(id);
}

Schema columns_bound(const Graph& graph, const Fold& fold) {
  if (const auto* range = std::get_if<Range>(&fold.over)) return {range->index};
  return stored_columns(graph, std::get<WindowRows>(fold.over).window);
}

void append(std::vector<ColumnId>& columns, const std::vector<Assignment>& assignments) {
  for (const Assignment& assignment : assignments) columns.push_back(assignment.column);
}

void append(std::vector<ColumnId>& columns, const Schema& more) {
  columns.insert(columns.end(), more.begin(), more.end());
}

std::vector<ColumnId> columns_of(const Graph& graph, const Modify& modify) {
  std::vector<ColumnId> columns = stored_columns(graph, modify.window);
  append(columns, modify.initial);
  for (const Modify::Clause& clause : modify.clauses) {
    for (const Modify::Action& action : clause.actions) {
      if (action.kind == Modify::Action::Kind::emit) append(columns, action.values);
    }
  }
  return columns;
}

}  // namespace

std::vector<ExprId> subexpressions(const Graph& graph, const std::vector<ExprId>& roots) {
  std::set<ExprId> seen;
  std::vector<ExprId> found;
  for (const ExprId root : roots) gather(graph, root, seen, found);
  return found;
}

ExprId rewrite(Graph& graph, ExprId root, const std::function<ExprId(ExprId)>& change) {
  std::map<ExprId, ExprId> rebuilt;
  for (const ExprId id : subexpressions(graph, {root})) {
    Expr expr = graph[id];
    bool changed = false;
    for_each_operand(expr.kind, [&](ExprId& operand) {
      const ExprId now = rebuilt.at(operand);
      changed |= std::exchange(operand, now) != now;
    });
    rebuilt[id] = change(changed ? graph.exprs.add(std::move(expr)) : id);
  }
  return rebuilt.at(root);
}

ColumnSet columns_read(const Graph& graph, ExprId root) {
  std::map<ExprId, ColumnSet> reads;
  for (const ExprId id : subexpressions(graph, {root})) {
    const ExprKind& kind = graph[id].kind;
    ColumnSet& read = reads[id];
    const auto add = [&](ExprId operand) { read.insert(reads[operand].begin(), reads[operand].end()); };
    for (const ExprId operand : operands_of(kind)) add(operand);
    if (const auto* column = std::get_if<ColumnRef>(&kind)) read.insert(column->column);
    if (const auto* let = std::get_if<Let>(&kind)) {
      read.erase(let->column);
      add(let->value);
    }
    if (const auto* fold = std::get_if<Fold>(&kind)) {
      for (const ColumnId bound : columns_bound(graph, *fold)) read.erase(bound);
      if (const auto* range = std::get_if<Range>(&fold->over)) add(range->count);
    }
  }
  return reads[root];
}

std::vector<ColumnId> columns_defined(const Graph& graph, const Op& op) {
  std::vector<ColumnId> columns;
  if (const auto* project = std::get_if<Project>(&op)) {
    append(columns, project->columns);
  } else if (const auto* apply = std::get_if<Apply>(&op)) {
    columns = apply->results;
  } else if (const auto* prior = std::get_if<Prior>(&op)) {
    for (const Prior::Lag& lag : prior->lags) columns.push_back(lag.column);
  } else if (const auto* window = std::get_if<Window>(&op)) {
    for (const Peek& peek : window->peeks) columns.push_back(peek.column);
    if (window->serial) columns.push_back(*window->serial);
  } else if (const auto* aggregate = std::get_if<Aggregate>(&op)) {
    append(columns, aggregate->keys);
    for (const Aggregate::Result& result : aggregate->results) columns.push_back(result.column);
    if (aggregate->set_number) columns.push_back(*aggregate->set_number);
  } else if (const auto* join = std::get_if<Join>(&op)) {
    for (const Join::Side& side : join->sides) {
      if (side.table) append(columns, stored_columns(graph, *side.table));
    }
  } else if (const auto* match = std::get_if<Match>(&op)) {
    columns = match->registers;
  } else if (const auto* pattern = std::get_if<Pattern>(&op)) {
    columns = pattern->registers;
  } else if (const auto* modify = std::get_if<Modify>(&op)) {
    columns = columns_of(graph, *modify);
  } else if (const auto* send = std::get_if<Send>(&op); send != nullptr && send->rank) {
    columns = {*send->rank};
  }
  return columns;
}

Schema stored_columns(const Graph& graph, NodeId window) {
  const Node& node = graph[window];
  if (!node.inputs.empty()) return graph[node.inputs.front()].output;
  Schema columns = node.output;
  for (const ColumnId computed : columns_defined(graph, node.op)) std::erase(columns, computed);
  return columns;
}

std::vector<ExprId> conjuncts(const Graph& graph, ExprId condition) {
  const auto* call = std::get_if<Call>(&graph[condition].kind);
  if (call == nullptr || call->function != Function::logical_and) return {condition};
  std::vector<ExprId> all;
  for (const ExprId operand : call->arguments) {
    const std::vector<ExprId> inner = conjuncts(graph, operand);
    all.insert(all.end(), inner.begin(), inner.end());
  }
  return all;
}

Graph with_nodes(const Graph& graph, const std::vector<NodeId>& order) {
  Graph result = graph;
  result.nodes = {};
  Table<NodeId, std::optional<NodeId>> renumbered(graph.nodes.size());
  std::vector<ExprId> roots;
  for (const NodeId id : order) {
    renumbered[id] = result.nodes.add(graph[id]);
    std::ranges::copy(exprs_of(graph[id].op), std::back_inserter(roots));
  }
  const auto renumber = [&](NodeId& id) {
    if (!renumbered[id]) throw Bug("a node refers to one that was removed");
    id = *renumbered[id];
  };
  for (Node& node : result.nodes) {
    std::ranges::for_each(node.inputs, renumber);
    if (auto* modify = std::get_if<Modify>(&node.op)) renumber(modify->window);
    if (auto* join = std::get_if<Join>(&node.op)) {
      for (Join::Side& side : join->sides) {
        if (side.table) renumber(*side.table);
      }
    }
  }
  for (const ExprId id : subexpressions(graph, roots)) {
    ExprKind& kind = result.exprs[id].kind;
    if (auto* value = std::get_if<GroupValue>(&kind)) renumber(value->aggregate);
    if (auto* fold = std::get_if<Fold>(&kind)) {
      if (auto* rows = std::get_if<WindowRows>(&fold->over)) renumber(rows->window);
    }
  }
  return result;
}

}  // namespace eplc::ir
