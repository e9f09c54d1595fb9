#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/expr.h"
#include "ir/walk.h"

namespace eplc::codegen {

/// A number of the stored row that conditions bound on both sides.
struct KeyRange {
  ir::ExprId key;
  /// C++ for its `Bounds`.
  std::string bounds;
};

/// Looks through `and`, `or`, `between` and constant offsets, as in `b.ts between a.ts - 5 and a.ts + 5`.
/// The limits read neither `stored` nor `unknown` columns, and are printed by `exprs`.
std::optional<KeyRange> range_in(const Exprs& exprs, const std::vector<ir::ExprId>& conditions, const RowType& stored,
                                 const ir::ColumnSet& unknown);

}  // namespace eplc::codegen
