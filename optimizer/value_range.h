#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "ir/graph.h"

// The values that an integer or a boolean (0 and 1) can take, apart from null.
namespace eplc::optimizer {

/// Both ends are included.
struct ValueRange {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;

  bool operator==(const ValueRange&) const = default;
  bool contains(ValueRange inner) const { return low <= inner.low && inner.high <= high; }
  /// How many values there are; a double, since 2^64 is one answer.
  double count() const {
    return static_cast<double>(static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low)) + 1;
  }
};

/// A column that is not listed can take any value of its type.
using ColumnRanges = std::map<ir::ColumnId, ValueRange>;

/// Nothing for types other than integers and booleans.
std::optional<ValueRange> range_of(ir::Type type);

/// `x % 10` is within [-9, 9]. Arithmetic that may wrap can give any value of its type.
std::optional<ValueRange> range_of(const ir::Graph& graph, ir::ExprId expr, const ColumnRanges& columns = {});

/// For each node, the ranges of its output, given those `declared` for the columns of sources.
/// A filter narrows the columns that it compares with constants.
ir::Table<ir::NodeId, ColumnRanges> column_ranges(const ir::Graph& graph, const ColumnRanges& declared = {});

}  // namespace eplc::optimizer
