#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "ir/expr.h"

namespace eplc::ir {

// Sizes and periods are long expressions that read no row; periods are milliseconds.

/// `length`, `lastevent`.
struct KeepLast {
  ExprId size;
};

/// `time`; with a `timestamp`, `ext_timed`.
struct KeepRecent {
  ExprId period;
  std::optional<ExprId> timestamp;
};

/// `timetolive` and `time_order`: a row leaves when the clock reaches `expiry`, a long over the row.
struct KeepUntil {
  ExprId expiry;
};

/// `time_accum`.
struct KeepUntilQuiet {
  ExprId period;
};

/// `firstlength` and `firstevent` have a size, `firsttime` a period.
struct KeepFirst {
  std::optional<ExprId> size;
  std::optional<ExprId> period;
};

/// `unique`, `firstunique`, and a table's primary key, where a second row is a counted error.
struct KeepUnique {
  enum class Clash : std::uint8_t { replace, ignore, fail };
  std::vector<ExprId> keys;
  Clash clash = Clash::replace;
};

/// `sort`; with `unique` keys, `rank`.
struct KeepBest {
  ExprId size;
  std::vector<SortKey> order;
  std::optional<std::vector<ExprId>> unique;
};

/// `length_batch` has a size, `time_batch` a period, `time_length_batch` both, `ext_timed_batch` a timestamp too.
struct KeepBatch {
  std::optional<ExprId> size;
  std::optional<ExprId> period;
  std::optional<ExprId> timestamp;
  std::optional<ExprId> reference;
  bool force_update = false;
  bool start_eager = false;
};

/// `expr` and `expr_batch`. The condition is tested as each row arrives, and sees the oldest row, or in a batch the
/// newest, beside the columns below.
struct KeepWhile {
  /// `slide`: the oldest rows leave until it holds. Otherwise it ends a batch, after the new row or before it.
  enum class Mode : std::uint8_t { slide, batch_with_row, batch_before_row };
  ExprId condition{};
  Mode mode = Mode::slide;
  /// When the oldest and the newest row came (longs), how many rows there are, and how many have just left (ints).
  std::vector<ColumnId> extent;
  std::vector<Assignment> oldest;
  std::vector<Assignment> newest;
  std::vector<AggregateResult> tallies;
};

using Retention = std::variant<KeepLast, KeepRecent, KeepUntil, KeepUntilQuiet, KeepFirst, KeepUnique, KeepBest,
                               KeepBatch, KeepWhile>;

/// Whether rows wait in it, and are delivered together.
inline bool holds_batches(const Retention& keep) {
  const auto* judged = std::get_if<KeepWhile>(&keep);
  return std::holds_alternative<KeepBatch>(keep) || (judged != nullptr && judged->mode != KeepWhile::Mode::slide);
}

/// A column that looks at other rows of the window: the `prev` family. Null on removed rows.
struct Peek {
  enum class Kind : std::uint8_t { prev, prev_tail, prev_count, prev_window };
  ColumnId column;
  Kind kind = Kind::prev;
  /// A long over the delivered row; `prev` and `prev_tail` only.
  std::optional<ExprId> distance;
  /// Over the row looked at; absent for `prev_count`, which is a long.
  std::optional<ExprId> value;
};

/// Holds rows, and delivers them as they come and go. Its input has no removed rows.
/// It is also every named window, table and subquery source: `Fold`, `Modify` and `Join` read its rows.
struct Window {
  /// None: `keepall`. Several: a row stays while all of them keep it, or with `retain_union` any.
  std::vector<Retention> retention;
  bool retain_union = false;
  /// `groupwin`: each key has its own retention.
  std::vector<ExprId> group_by;
  std::vector<Peek> peeks;
  /// A long that numbers the rows as they arrive. Consumers find a removed row by it.
  std::optional<ColumnId> serial;
  /// Set by the optimizer on a lone `KeepBatch`: rows pass on arrival and none is stored, the delivery ends when
  /// the batch does, and nothing is removed. It feeds an `Aggregate` whose lifetime is `batch`.
  bool pass_through = false;
};

inline bool is_lone_batch(const Window& window) {
  return window.retention.size() == 1 && std::holds_alternative<KeepBatch>(window.retention.front()) &&
         window.group_by.empty() && window.peeks.empty();
}

}  // namespace eplc::ir
