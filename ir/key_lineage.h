#pragma once

#include <optional>
#include <vector>

#include "ir/analysis.h"
#include "ir/partitioning.h"

namespace eplc::ir {

/// Follows the key of events through a graph. It assumes that every column holds it, and withdraws what is not borne
/// out until nothing changes, so it also sees through cycles and tables.
class KeyLineage {
 public:
  KeyLineage(const Graph& graph, const SourceKeys& sources);

  const Table<NodeId, ColumnSet>& outputs() const { return outputs_; }
  /// Among the columns that its expressions see.
  ColumnSet in_scope(NodeId id) const;
  /// Among those of the rows that a window holds.
  const ColumnSet& stored(NodeId window) const { return stored_[window]; }
  /// Whether each partition of the context, or of one around it, gets the rows of one key only.
  bool separates_keys(std::optional<ContextId> context) const;

  /// Whether it is one of `keys`, perhaps as a wider integer.
  bool is_key(ExprId expr, const ColumnSet& keys) const;
  bool any_is_key(const std::vector<ExprId>& exprs, const ColumnSet& keys) const;
  /// Whether the condition holds only where one of `these` equals one of `those`.
  bool equates(std::optional<ExprId> condition, const ColumnSet& these, const ColumnSet& those) const;
  /// The positions of the aggregate's keys that hold the key in every grouping set.
  std::vector<std::size_t> key_positions(NodeId aggregate) const;
  /// The registers that hold the key, if each match takes events of one key and hinders no other's.
  std::optional<ColumnSet> pattern_keys(NodeId pattern) const;

 private:
  struct Outputs;
  class Terms;

  bool narrow();
  ColumnSet assigned_keys(const std::vector<Assignment>& assignments, const ColumnSet& keys) const;
  ColumnSet stored_keys(NodeId window) const;
  ColumnSet property_keys(ContextId context) const;
  bool enters_by_key(NodeId enter, const ColumnSet& properties) const;

  const Graph& graph_;
  const SourceKeys& sources_;
  const Consumers consumers_;
  const Table<NodeId, Shape> shapes_;
  Table<NodeId, std::vector<NodeId>> modifiers_;
  Table<NodeId, ColumnSet> outputs_;
  Table<NodeId, ColumnSet> stored_;
  Table<ContextId, ColumnSet> properties_;
};

}  // namespace eplc::ir
