#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// The aggregate functions, and what the compiler knows of each.
namespace eplc::ir {

enum class AggregateFunction : std::uint8_t {
  /// Of rows if there is no argument, else of values that are not null. Gives long.
  count,
  /// The argument is int, long, float or double, and so is the result.
  sum,
  avg,
  stddev,
  avedev,
  median,
  min,
  max,
  /// The value `offset` rows from the oldest, or from the newest. Nulls count.
  first,
  last,
  /// The first argument on the row where the second is least, or greatest; the oldest such row.
  min_by,
  max_by,
  /// Every value, oldest first, as a list: empty if there are none.
  collect,
  /// The value if there is exactly one row, else null.
  only,
  /// A class from a host header.
  host,
  /// Of any value that is no list. Gives long.
  approx_distinct,
  /// The argument and the result are double.
  approx_quantile,
  /// Answers the `probe` of a `GroupValue`. Its own result is the list of its top values, or without any its rows.
  approx_frequency,
  /// The value on the first row that was removed at the present time.
  first_to_leave,
};

/// Functions that the stages treat alike. A new member of a family needs only its row in aggregate.cpp, and its class.
enum class AggregateFamily : std::uint8_t {
  count,
  sum,
  /// Of doubles, and a double.
  statistic,
  extreme,
  /// Picks the value of a row by its place.
  position,
  extreme_by,
  collect,
  host,
  sketch,
  first_to_leave,
};

/// How the runtime computes a statistic.
struct Statistic {
  /// A template in that header of runtime/core/aggregate. One that keeps sums takes whether storage is fixed, and one
  /// that keeps the values takes their capacity.
  std::string_view header;
  std::string_view runtime_class;
  /// How many exact sums it keeps; 0 if it keeps the values, in order.
  std::uint8_t sums = 0;
  /// The entries of targets/instructions.json for taking a row, and for giving the result.
  std::string_view row_work;
  std::string_view result_work[3];
};

struct AggregateInfo {
  AggregateFunction function;
  /// A statistic has this name in queries too.
  std::string_view name;
  AggregateFamily family;
  /// A fleet can compute it in partial and merge steps, whatever the order of its rows.
  bool splits = false;
  Statistic statistic = {};
};

std::span<const AggregateInfo> all_aggregates();
const AggregateInfo& info(AggregateFunction function);

}  // namespace eplc::ir
