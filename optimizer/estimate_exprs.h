#pragma once

#include <array>
#include <map>
#include <vector>

#include "ir/graph.h"
#include "ir/workload.h"

namespace eplc::optimizer {

/// A figure that nothing in the program or the system file gives: its mean, low and high.
using Assumption = std::array<double, 3>;

/// What expressions cost, and what they let through, under one outlook.
class ExprEstimates {
 public:
  /// `held` has the rows of each window that expressions search.
  ExprEstimates(const ir::Graph& graph, const ir::Declarations& declarations, ir::Outlook outlook,
                const ir::Table<ir::NodeId, double>& held);

  double assume(const Assumption& assumption);
  /// Whether anything was assumed since the last call.
  bool take_assumed();

  /// The share of rows for which it is true.
  double selectivity(ir::ExprId condition);
  double keys(const std::vector<ir::ExprId>& exprs);
  /// How many devices it tells apart, if it is a fleet's key, and else 1.
  double devices(ir::ExprId expr) const;
  /// A window's size, or its period in milliseconds.
  double number(ir::ExprId expr);
  /// A row on a link.
  ir::RowBytes coded_bytes(const ir::Schema& columns);
  /// One evaluation of each.
  ir::Work work(const std::vector<ir::ExprId>& roots);

 private:
  double selectivity(const ir::Call& call);
  ir::Work own_work(const ir::Expr& expr);
  const ir::FieldLimits& limits_of(ir::ColumnId column) const;

  const ir::Graph& graph_;
  const ir::Declarations& declarations_;
  ir::Outlook outlook_;
  const ir::Table<ir::NodeId, double>& held_;
  std::map<ir::ExprId, double> selectivities_;
  std::map<ir::ColumnId, double> payload_sizes_;
  bool assumed_ = false;
};

}  // namespace eplc::optimizer
