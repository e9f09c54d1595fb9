#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/expr.h"

// The operators that placement adds to a graph whose events arise on many devices.
namespace eplc::ir {

/// One step of a split aggregate: folds rows with equal keys into one row with the same columns, and delivers that
/// just before their batch ends. The aggregate after the window gives the same results whatever it folds, so a row
/// that it has no room for, or whose batch it does not know, just passes.
struct Combine {
  struct Part {
    enum class Kind : std::uint8_t {
      /// Of one integer column.
      sum,
      /// Of two doubles that stand for their exact sum.
      exact_sum,
      /// The columns of the row whose first one is least, or greatest, and not null.
      least,
      greatest,
    };
    Kind kind = Kind::sum;
    std::vector<ColumnId> columns;
  };
  /// Each reads one column.
  std::vector<ExprId> keys;
  std::vector<Part> parts;
  std::int64_t period_ms = 0;
  /// Where a batch begins, if the query says. Otherwise it is at the fleet's first row, which the last step sees and
  /// makes known as the plan's anchor number `anchor`.
  std::optional<std::int64_t> reference;
  std::uint32_t anchor = 0;
  /// It delivers one millisecond earlier for each, so that its rows are in time for them.
  std::uint32_t steps_after = 0;
  /// The last step delivers in the order of this column, which is that of each group's first row.
  std::optional<ColumnId> order;
  /// For estimates: the devices that it is meant for, and those whose rows it folds.
  std::uint32_t copies = 1;
  std::uint32_t devices = 1;
};

/// Passes rows on, and notes where those of a timer stand among the other devices' of that instant. A `Send` after
/// it takes the note along.
struct Rank {
  /// A long; lower comes first.
  ExprId value;
  /// One machine delivers the rows of all devices together, so each row is ranked. Otherwise each delivery is.
  bool together = false;
};

/// How a `Receive` puts the rows that timers have caused on many devices back in order.
struct Gathering {
  /// The column that travels with the rows for it.
  ColumnId rank{};
  bool together = false;
};

}  // namespace eplc::ir
