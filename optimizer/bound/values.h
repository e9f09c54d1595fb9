#pragma once

#include <functional>
#include <map>
#include <vector>

#include "ir/workload.h"
#include "optimizer/bound/definitions.h"
#include "optimizer/bound/limit.h"
#include "optimizer/value_range.h"

namespace eplc::optimizer::bounds {

/// The most that a column or an expression can hold.
struct Extent {
  /// Distinct values, null among them.
  Limit values = Limit::none();
  /// Bytes of a string, or of each string in a list; and elements of a list.
  Limit length = Limit::none();
  Limit items = Limit::none();
};

/// Follows values back to the fields of sources, and to what is declared of those.
class Values {
 public:
  /// `rows_of` gives the rows of a window, or of one group of an aggregate.
  Values(const ir::Graph& graph, const ir::Declarations& declarations, std::function<Limit(ir::NodeId)> rows_of);

  /// As `node` evaluates it.
  Extent of(ir::ExprId expr, ir::NodeId node);
  Extent of(ir::ColumnId column);
  Extent of(ir::VariableId variable, ir::NodeId user);
  /// The distinct tuples of these expressions.
  Limit keys(const std::vector<ir::ExprId>& exprs, ir::NodeId node);
  /// The rows that it visits.
  Limit rows(const ir::Fold& fold, ir::NodeId node);

 private:
  Extent compute(ir::ExprId expr, ir::NodeId node);
  Extent of(const ir::Call& call, ir::NodeId node);
  Extent of(const ir::AggregateCall& call, ir::NodeId node, const std::function<Limit()>& rows);
  Extent of(const Definition& definition, ir::ColumnId column);
  const ColumnRanges& ranges_at(ir::NodeId node) const;

  const ir::Graph& graph_;
  const ir::Declarations& declarations_;
  std::function<Limit(ir::NodeId)> rows_of_;
  Definitions definitions_;
  ir::Table<ir::NodeId, ColumnRanges> ranges_;
  /// The ranges of an input say nothing of rows from elsewhere.
  ir::Table<ir::NodeId, bool> sees_input_only_;
  /// An entry is made before it is worked out, so a value that depends on itself finds no bound.
  std::map<std::pair<ir::ExprId, ir::NodeId>, Extent> exprs_;
  std::map<ir::ColumnId, Extent> columns_;
};

}  // namespace eplc::optimizer::bounds
