#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/expr.h"
#include "ir/fleet.h"
#include "ir/match.h"
#include "ir/pattern.h"
#include "ir/quality.h"
#include "ir/schedule.h"
#include "ir/storage.h"
#include "ir/window.h"

// An edge carries deliveries: inserted and removed rows that belong together. Between deliveries it may carry a tick,
// by which a `Pace` tells the operators after it that output is due.
namespace eplc::ir {

/// A field of an event as the outside sees it. A struct's own column says whether it is there: a boolean, or for an
/// array of structs a list of them, and then the columns of its members are lists too.
struct Field {
  std::string name;
  ColumnId column;
  bool is_struct = false;
  /// The position of the struct that holds it, which comes earlier.
  std::optional<std::uint32_t> parent;
};

/// Events from outside. `fields` stays whole when the optimizer narrows the output.
struct Source {
  std::string name;
  std::vector<Field> fields;
  /// Statements insert into this stream too, so a system file must name it for it to be an input.
  bool optional = false;
  /// `getAccelData(25, 60)`: the host function that makes the events, a `HostCall` with constant arguments.
  std::optional<ExprId> generator;
  std::optional<Loading> loading;
};

/// Results. In each delivery, inserted rows go out before removed ones.
struct Sink {
  std::string name;
  std::vector<Field> fields;
  std::optional<Keeping> keeping;
};

/// `insert into`: rows wait until every statement has seen the event that caused them. All inputs have its columns.
/// It is never inside a context, and its inputs may come after it.
struct Stream {
  /// Earlier lanes empty first. `window_changes` carries whole deliveries from a named window to its readers;
  /// the others deliver each inserted row by itself.
  enum class Lane : std::uint8_t { window_changes, window_inserts, events };
  std::string name;
  Lane lane = Lane::events;
  /// One reader's own copy of a virtual stream. All that makes it runs on the reader's node.
  bool is_virtual = false;
};

struct Filter {
  ExprId keep;
};

/// Each value sees the input row only.
struct Project {
  std::vector<Assignment> columns;
};

/// Calls a `.op` operator for each row, and delivers the row again with each item that is pushed.
struct Apply {
  /// A `HostCall` with the columns of each `%in` in turn.
  ExprId call;
  /// The columns of each `%out` in turn. Those of the others are null.
  std::vector<ColumnId> results;
  bool keeps_state = false;
};

/// `istream` drops removed rows; `rstream` drops inserted rows, and delivers removed ones as inserted.
struct Pick {
  /// `both` delivers every row as inserted.
  enum class Rows : std::uint8_t { inserted, removed, both };
  Rows rows = Rows::inserted;
};

/// `prior`: adds values from earlier input rows with the same keys. It goes before any window.
struct Prior {
  struct Lag {
    ColumnId column;
    std::uint32_t distance = 1;
    ExprId value;
  };
  std::vector<ExprId> partition_by;
  std::vector<Lag> lags;
};

struct Aggregate {
  using Result = AggregateResult;
  /// What a delivery causes.
  enum class Report : std::uint8_t {
    /// Each input row, with the keys and the results as they stand after the whole delivery.
    each_row,
    /// For each group touched, keys and results as an inserted row, and the earlier results as a removed row.
    changed_groups,
    nothing,
  };
  /// The groups that a tick reports before it passes on: those that had no row since the last tick (only without
  /// keys), all, or those that had an inserted row.
  enum class OnTick : std::uint8_t { nothing, idle_groups, all_groups, fed_groups };
  /// `delivery`: starts afresh for each one. `batch`: each delivery replaces the one before.
  enum class Lifetime : std::uint8_t { running, delivery, batch };

  std::vector<Assignment> keys;
  std::vector<Result> results;
  /// `rollup`, `cube`, `grouping sets`: for each set, the positions of its keys. Other keys are null, and
  /// `set_number` (an int) tells which set a row is of.
  std::vector<std::vector<std::uint32_t>> sets;
  std::optional<ColumnId> set_number;
  Report report = Report::changed_groups;
  OnTick on_tick = OnTick::nothing;
  Lifetime lifetime = Lifetime::running;
  /// Groups stay when their last row leaves, as `output all` needs.
  bool keep_empty_groups = false;
};

/// Delivers the columns of all sides, which must differ. Sides without a `table` take the inputs in order.
struct Join {
  enum class Kind : std::uint8_t { inner, left, right, full };
  struct Side {
    /// How it joins the sides before it. With any outer side, each `on` relates its side to one earlier side.
    Kind kind = Kind::inner;
    std::optional<ExprId> on;
    /// Its rows are not stored, and only such sides cause output.
    bool unidirectional = false;
    /// The serial of the side's window, if it removes rows.
    std::optional<ColumnId> serial;
    /// A window that is read in place, and causes no output.
    std::optional<NodeId> table;
  };
  std::vector<Side> sides;
  std::optional<ExprId> where;
};

/// `output after`: drops deliveries and ticks until that long after its scope began, or that many inserted rows.
struct WarmUp {
  std::optional<ExprId> period;
  std::optional<ExprId> count;
};

/// When `output` is due. It passes deliveries on, and ticks. Periods and counts are long expressions.
struct Pace {
  /// `output when`. Both see `counters`.
  struct When {
    ExprId condition;
    std::vector<std::pair<VariableId, ExprId>> then;
    /// Empty, or longs for `count_insert`, `count_remove`, their totals, and `last_output_timestamp`.
    std::vector<ColumnId> counters;
  };
  /// On a grid from the first delivery.
  std::optional<ExprId> period;
  /// After that many inserted rows, or that many removed ones.
  std::optional<ExprId> count;
  std::optional<Crontab> at;
  std::optional<When> when;
  /// When its context partition closes.
  bool on_close = false;
  /// Deliveries pass from the start, but count towards a tick only after this.
  std::optional<WarmUp> after;
  /// Not for `output first`, whose rows pass at once.
  bool holds_rows = true;
  /// A table may never change, so the timer of its output cannot wait for a first delivery.
  bool starts_at_once = false;
  /// It is the time slide of the window before it, and no `output` clause.
  bool slides = false;
};

/// Keeps rows back until a tick, and then delivers them together.
struct Hold {
  enum class Keep : std::uint8_t {
    all,
    /// For each key, the last inserted and the last removed row.
    last,
    /// For each key, the last inserted and the first removed row: an aggregate before and after the interval.
    change,
  };
  Keep keep = Keep::all;
  std::vector<ExprId> keys;
  /// A key that had no row in this interval repeats its last one.
  bool repeat_idle = false;
  /// Columns that are computed again for a row that is repeated: its group's results as they stand.
  std::vector<Assignment> refresh;
  /// With `all` and `repeat_idle`: each delivery that removes rows of a key repeats its last row too.
  bool repeat_on_removal = false;
};

/// `output first`: lets rows through at once, and then none for a while. Without a period or a count, one delivery
/// passes between ticks. With one, each key's next row passes that long, or that many rows, after its last.
struct Throttle {
  std::vector<ExprId> keys;
  std::optional<ExprId> period;
  std::optional<ExprId> count;
};

/// `output snapshot`: at each tick, delivers the rows that were inserted and not yet removed.
struct Snapshot {
  /// Longs that tell rows apart: the serial of each window before it.
  std::vector<ColumnId> serials;
};

/// `order by`, `limit` and `distinct`, in that order, on the inserted and on the removed rows of each delivery.
struct Arrange {
  std::optional<std::vector<ExprId>> distinct;
  std::vector<SortKey> order;
  /// Longs; null or negative is no limit.
  std::optional<ExprId> limit;
  std::optional<ExprId> offset;
};

/// `on ... set`: assigns from left to right, and passes the row on.
struct SetVariables {
  std::vector<std::pair<VariableId, ExprId>> assignments;
};

/// `on ... select`, `update`, `delete` and `merge`, and `into table`. For each inserted row it finds the window's rows
/// that satisfy `where`. For each of them, or once if there is none, the first clause that applies runs.
/// Expressions see the input row and the window's row; the window delivers all changes together.
struct Modify {
  struct Action {
    enum class Kind : std::uint8_t {
      /// Assigns the window's columns from left to right.
      update,
      erase,
      /// Adds a row; columns that are not assigned are null.
      insert,
      /// Delivers both rows as they stand, with `values` as more columns; those of other emits are null.
      emit,
    };
    Kind kind = Kind::emit;
    std::optional<ExprId> condition;
    std::vector<Assignment> values;
  };
  struct Clause {
    bool matched = true;
    std::optional<ExprId> condition;
    std::vector<Action> actions;
  };
  NodeId window;
  std::optional<ExprId> where;
  /// `initial.x`: evaluated for each row found, before any action.
  std::vector<Assignment> initial;
  std::vector<Clause> clauses;
  /// An aggregate after it reports even if nothing was emitted.
  bool force = false;
};

/// One row without columns, when the program starts or its context partition opens.
struct Start {};

/// For each input row, opens a partition of `context` unless one with these keys is open. `values` assigns the
/// context's properties. It is in the scope around the context, has no output, and its inputs may come after it.
struct Open {
  ContextId context;
  std::vector<Assignment> values;
};

/// Hands each delivery to the open partition with these keys, or without keys to all, oldest first. It is inside
/// the context, and its input is in the scope around it. A statement has one per stream and level of nesting.
struct Enter {
  std::optional<std::vector<ExprId>> keys;
};

/// Closes the partition that it is in, after `values` has set properties such as the ending event. Then it
/// delivers one row without columns to the scope around the context.
struct Close {
  std::vector<Assignment> values;
};

/// What an edge can carry.
struct Shape {
  /// Each delivery is one inserted row.
  bool single = true;
  bool removes = false;
  /// Rows are removed in the order in which they were inserted.
  bool fifo = true;
  bool ticks = false;
  /// Each delivery is a batch, which takes the place of the one before.
  bool batches = false;
};

/// The two ends of an edge that placement has cut. `channel` numbers the edges that share a link, and `shape` is
/// that of the edge in the whole graph.
struct Send {
  std::uint32_t link = 0;
  std::uint32_t channel = 0;
  Shape shape;
  /// The order of its rows against others' matters beyond the link.
  bool ordered = false;
  /// It adds this column, with what the last `Rank` has noted.
  std::optional<ColumnId> rank;
  /// Its rows do not wait for the link's batch.
  bool urgent = false;
};

struct Receive {
  std::uint32_t link = 0;
  std::uint32_t channel = 0;
  Shape shape;
  std::optional<Gathering> gathering;
  /// The column that must hold the key of the device that sent the row.
  std::optional<ColumnId> device_key;
  /// Nothing after it keeps state, so a row is of use however late it comes.
  bool timeless = false;
};

using Op = std::variant<Source, Sink, Stream, Filter, Project, Pick, Prior, Window, Aggregate, Join, Match, Pattern,
                        Pace, Hold, Throttle, WarmUp, Snapshot, Arrange, SetVariables, Modify, Start, Open, Enter,
                        Close, Combine, Rank, Shed, Send, Receive, Apply>;

template <class... Kinds>
bool is_one_of(const Op& op) {
  return (std::holds_alternative<Kinds>(op) || ...);
}

/// Whether it does to each row what it would do to that row alone, as far as its expressions do.
inline bool is_rowwise(const Op& op) {
  const auto* apply = std::get_if<Apply>(&op);
  return is_one_of<Filter, Project, Pick>(op) || (apply != nullptr && !apply->keeps_state);
}

}  // namespace eplc::ir
