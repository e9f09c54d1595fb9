#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "ir/expr.h"
#include "ir/schedule.h"

namespace eplc::ir {

// A term's expressions see the registers that it was started with.
namespace term {

/// `a=Door(room = d.room)`. Condition and captures also see the row of that input.
struct Event {
  std::uint32_t input = 0;
  std::optional<ExprId> condition;
  std::vector<Assignment> captures;
};
/// `timer:interval`.
struct Interval {
  ExprId period;
};
/// `timer:at`.
struct At {
  Crontab when;
};
/// `every`; with keys `every-distinct`, which see the child's registers and are forgotten after `expiry`.
struct Every {
  std::vector<ExprId> distinct;
  std::optional<ExprId> expiry;
};
/// `->`, of two children. `limit` is the n of `-[n]>`.
struct FollowedBy {
  std::optional<ExprId> limit;
};
/// Of two or more children: `a and not b and c` is not `(a and not b) and c`.
struct And {};
/// Of two or more children.
struct Or {};
struct Not {};
/// `[low:high] first until second`; the second child is optional. Each time that the first matches, `collect` runs
/// on this term's registers with the child's own beside them: `s_ids := list_append(s_ids, s_id)`.
struct Until {
  std::optional<ExprId> low;
  std::optional<ExprId> high;
  std::vector<Assignment> collect;
};
/// `timer:within`, `timer:withinmax` and `while`, whose condition sees the child's registers.
struct Guard {
  std::optional<ExprId> within;
  std::optional<ExprId> max_matches;
  std::optional<ExprId> condition;
};

}  // namespace term

struct Term {
  std::variant<term::Event, term::Interval, term::At, term::Every, term::FollowedBy, term::And, term::Or, term::Not,
               term::Until, term::Guard>
      kind;
  /// Positions in `Pattern::terms`.
  std::vector<std::uint32_t> children;
};

/// `pattern [...]`. It has one input for each stream, however many terms read it, and delivers the registers of each
/// match by itself. A register is assigned by one term only.
struct Pattern {
  /// Children come before their parent, so the root is last.
  std::vector<Term> terms;
  std::vector<ColumnId> registers;
};

}  // namespace eplc::ir
