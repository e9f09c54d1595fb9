#pragma once

#include <map>
#include <optional>
#include <vector>

#include "frontend/binder/results.h"
#include "ir/walk.h"

namespace eplc::frontend {

/// The groups and aggregates of one select. Its expressions are first bound over the input row, with a column for
/// each aggregate. Once the operators are added, `resolve` rewrites them to what those deliver.
class Aggregation {
 public:
  Aggregation(Binder& b, const Feed& feed, const std::optional<ast::Grouping>& group_by);

  /// Binds aggregates and `grouping`, and leaves the rest to the feed.
  std::optional<Value> claim(const ast::Expr& e, const Scope& scope);

  /// The values that `value` has on the rows of the group, oldest first and without nulls, as a list.
  Value collected(const Value& value);
  /// The column is computed after the aggregates, and so is no field of the input.
  void note_computed(ColumnId column) { computed_.insert(column); }

  bool has_aggregates() const { return !main_.results.empty() || !locals_.empty(); }
  bool has_groups() const { return !groups_.keys.empty(); }
  bool has_sets() const { return !groups_.sets.empty(); }
  const std::vector<ExprId>& written_keys() const { return groups_.keys; }
  /// The columns of the input that the expressions read outside aggregates.
  ir::ColumnSet fields_read(const std::vector<ExprId>& exprs) const;

  /// Adds the operators that deliver rows of that form. `exprs` are all that will be resolved.
  NodeId emit(NodeId input, Form form, const OutputPlan& plan, const std::vector<ExprId>& exprs);
  ExprId resolve(ExprId e) const { return b_.substitute(b_.substitute(e, lookups_), replacements_); }
  /// What tells the groups apart, still to be resolved.
  std::vector<ExprId> group_identity() const;
  /// For a row that carries its group's results: those results as they stand now.
  Assignments current_results() const;

 private:
  /// Aggregates that have groups, or rows, of their own.
  struct Local {
    std::vector<ExprId> keys;
    bool of_leavers = false;
    std::optional<ExprId> recent;
    std::optional<ExprId> probe;
    ir::Aggregate aggregate;
  };

  ExprId reduce(const Reduction& reduction);
  ExprId result_of(ir::Aggregate& aggregate, const Reduction& reduction);
  ExprId grouping_bit(const Scope& scope, const ast::Expr& key);
  void assign_keys(ir::Aggregate& aggregate, const std::vector<ExprId>& keys);
  NodeId rows_for(const Local& local, NodeId input);
  void emit_aside(NodeId input, ir::Aggregate aggregate, const std::vector<ExprId>& keys,
                  std::optional<ExprId> probe = {});
  NodeId emit_groups(NodeId input, const OutputPlan& plan, const std::vector<ExprId>& exprs);

  Binder& b_;
  const Feed& feed_;
  Groups groups_;
  ir::Aggregate main_;
  NodeId main_node_{};
  std::vector<Local> locals_;
  /// Every column that an aggregate computes.
  ir::ColumnSet computed_;
  /// From results to their lookups in aggregates that stand aside, and from the input to what a group has for it.
  std::map<ExprId, ExprId> lookups_;
  std::map<ExprId, ExprId> replacements_;
};

}  // namespace eplc::frontend
