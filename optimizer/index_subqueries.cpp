#include <algorithm>

#include "optimizer/expressions.h"
#include "optimizer/graph_edit.h"
#include "optimizer/rewrites.h"
#include "optimizer/value_range.h"

namespace eplc::optimizer {

using namespace ir;

namespace {

/// A fold's filter, taken apart: rows that meet `conditions` are grouped by `keys`, and `lookup` names a group.
struct Correlation {
  std::vector<ExprId> conditions;
  std::vector<ExprId> keys;
  std::vector<ExprId> lookup;
  /// Some rows of a group may not count.
  bool selective = false;
};

/// Tells the expressions over a window's row from those over the row that asks.
struct Sides {
  Graph& graph;
  Schema stored;

  std::size_t stored_among(const ColumnSet& read) const {
    return std::ranges::count_if(read, [&](ColumnId column) { return has(stored, column); });
  }
  bool is_inner(const std::vector<ExprId>& exprs) const {
    const ColumnSet read = columns_read(graph, exprs);
    return stored_among(read) == read.size() && can_move(graph, exprs);
  }
  bool is_outer(ExprId expr) const {
    return stored_among(ir::columns_read(graph, expr)) == 0 && !must_evaluate(graph, {expr});
  }

  bool add_equality(Correlation& correlation, Function function, ExprId key, ExprId lookup) const {
    if (!is_inner({key}) || !is_outer(lookup)) return false;
    correlation.keys.push_back(key);
    correlation.lookup.push_back(lookup);
    // Null is a key like any other, but equals nothing.
    if (function == Function::equal) {
      const ExprId is_null = make_call(graph, Function::is_null, {key}, kBoolean);
      correlation.conditions.push_back(make_call(graph, Function::logical_not, {is_null}, kBoolean));
    }
    return true;
  }

  bool add(Correlation& correlation, ExprId condition) const {
    if (is_inner({condition})) {
      correlation.conditions.push_back(condition);
      return correlation.selective = true;
    }
    if (is_outer(condition)) {
      correlation.selective = true;
      return add_equality(correlation, Function::same, make_literal(graph, true, kBoolean, graph[condition].where),
                          condition);
    }
    const auto call = as_call(graph, condition);
    if (!call || (call->function != Function::equal && call->function != Function::same)) return false;
    return add_equality(correlation, call->function, call->arguments[0], call->arguments[1]) ||
           add_equality(correlation, call->function, call->arguments[1], call->arguments[0]);
  }

  /// Nothing unless the two rows meet in equalities alone.
  std::optional<Correlation> correlation_of(const AggregateCall& call) const {
    Correlation correlation;
    if (!is_inner(call.arguments)) return std::nullopt;
    for (const ExprId condition : call.filter ? requirements(graph, *call.filter) : std::vector<ExprId>{}) {
      if (!add(correlation, condition)) return std::nullopt;
    }
    return correlation;
  }
};

/// A few rows are scanned faster than an aggregate is kept up.
bool is_short(const Graph& graph, const Retention& retention) {
  constexpr std::int64_t kFewRows = 4;
  const auto* last = std::get_if<KeepLast>(&retention);
  const auto size = last != nullptr ? range_of(graph, last->size) : std::nullopt;
  return size && size->high <= kFewRows;
}

/// Generated code finds equal keys by a hash index, so a fold that stops after a row or two needs no second copy.
bool visits_few_rows(const Graph& graph, const Window& window, AggregateFunction function,
                     const Correlation& correlation) {
  const auto is_looked_up = [&](ExprId key) {
    return std::ranges::any_of(correlation.keys, [&](ExprId other) { return alike(graph, key, other); });
  };
  const auto finds_one = [&](const Retention& keep) {
    const auto* unique = std::get_if<KeepUnique>(&keep);
    return unique != nullptr && std::ranges::all_of(unique->keys, is_looked_up);
  };
  if (function == AggregateFunction::only && !correlation.selective) return true;
  return !window.retain_union && window.group_by.empty() && std::ranges::any_of(window.retention, finds_one);
}

bool depends_on_order(AggregateFunction function) {
  using enum AggregateFunction;
  return function == first || function == last || function == collect || function == min_by || function == max_by;
}

class Indexer {
 public:
  explicit Indexer(Graph& graph)
      : graph_(graph), edit_(graph), consumers_(consumers_of(graph)), modified_(modified_windows(graph)) {}

  Graph run() {
    for (const NodeId reader : graph_.nodes.ids()) {
      Op op = graph_[reader].op;
      for_each_expr(op, [&](ExprId& root) {
        root = rewrite(graph_, root, [&](ExprId id) { return lookup(reader, id).value_or(id); });
      });
      graph_.nodes[reader].op = std::move(op);
    }
    return edit_.finish();
  }

 private:
  /// Whether an aggregate of a window's deliveries is up to date whenever `reader` runs.
  bool can_follow(NodeId id, NodeId reader) const {
    const Window& window = *as<Window>(graph_, id);
    const auto* modify = as<Modify>(graph_, reader);
    const auto unsuited = [&](const Retention& keep) {
      return holds_batches(keep) || (window.group_by.empty() && !window.retain_union && is_short(graph_, keep));
    };
    return reader != id && (modify == nullptr || modify->window != id) &&
           std::ranges::none_of(window.retention, unsuited) &&
           std::ranges::all_of(consumers_[id], [&](NodeId consumer) { return is_one_of<Stream>(graph_[consumer].op); });
  }

  std::optional<ExprId> lookup(NodeId reader, ExprId id) {
    const Expr expr = graph_[id];
    const auto* fold = std::get_if<Fold>(&expr.kind);
    const auto* rows = fold != nullptr ? std::get_if<WindowRows>(&fold->over) : nullptr;
    if (rows == nullptr || !can_follow(rows->window, reader) || fold->call.ever || fold->call.host) return std::nullopt;
    // An updated row keeps its place in the window, but comes to an aggregate as the newest.
    if (depends_on_order(fold->call.function) && modified_[rows->window]) return std::nullopt;
    const auto correlation = Sides{graph_, stored_columns(graph_, rows->window)}.correlation_of(fold->call);
    if (!correlation || visits_few_rows(graph_, *as<Window>(graph_, rows->window), fold->call.function, *correlation))
      return std::nullopt;

    Aggregate::Result result{graph_.columns.add({"subquery", expr.type}), fold->call};
    result.call.filter = make_conjunction(graph_, correlation->conditions);
    if (depends_on_order(result.call.function))
      result.call.identity = {make_column(graph_, serial_of(rows->window), expr.where)};
    const NodeId aggregate = aggregate_on(rows->window, correlation->keys, expr.where);
    std::get<Aggregate>(graph_.nodes[aggregate].op).results.push_back(result);
    return graph_.exprs.add({GroupValue{aggregate, correlation->lookup, result.column}, expr.type, expr.where});
  }

  void deliver(NodeId window, ColumnId column) {
    if (!has(graph_[window].output, column)) graph_.nodes[window].output.push_back(column);
  }

  ColumnId serial_of(NodeId window) {
    std::optional<ColumnId>& serial = std::get<Window>(graph_.nodes[window].op).serial;
    if (!serial) serial = graph_.columns.add({"serial", kLong});
    deliver(window, *serial);
    return *serial;
  }

  /// Folds with the same keys share one.
  NodeId aggregate_on(NodeId window, const std::vector<ExprId>& keys, Span where) {
    for (const NodeId id : aggregates_[window]) {
      const auto same_key = [&](const Assignment& key, ExprId value) { return alike(graph_, key.value, value); };
      if (std::ranges::equal(as<Aggregate>(graph_, id)->keys, keys, same_key)) return id;
    }
    Aggregate aggregate{.report = Aggregate::Report::nothing};
    for (const ExprId key : keys) aggregate.keys.push_back({graph_.columns.add({"key", graph_[key].type}), key});
    for (const ColumnId column : stored_columns(graph_, window)) deliver(window, column);
    return aggregates_[window].emplace_back(edit_.attach(window, aggregate, where));
  }

  Graph& graph_;
  GraphEdit edit_;
  const Consumers consumers_;
  const Table<NodeId, bool> modified_;
  std::map<NodeId, std::vector<NodeId>> aggregates_;
};

}  // namespace

Graph index_subqueries(Graph graph) { return Indexer(graph).run(); }

}  // namespace eplc::optimizer
