#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "ir/aggregate.h"
#include "ir/function.h"
#include "ir/ids.h"
#include "ir/source.h"
#include "ir/type.h"

namespace eplc::ir {

/// The sizes of an approximate aggregate, as the classes in runtime/core/sketch take them.
struct Sketch {
  /// Of a register's number, or of a bucket's fraction.
  std::uint32_t bits = 0;
  /// The most buckets of a quantile; the counters in each of a frequency's `depth` rows.
  std::uint32_t width = 0;
  std::uint32_t depth = 0;
  /// Up to this many values are only listed.
  std::uint32_t listed = 0;
  /// Which quantile.
  std::uint32_t billionths = 0;
  std::uint32_t seed = 0;
  std::uint32_t top = 0;

  bool operator==(const Sketch&) const = default;
};

struct AggregateCall {
  AggregateFunction function = AggregateFunction::count;
  std::vector<ExprId> arguments;
  std::optional<ExprId> filter;
  bool distinct = false;
  /// Ignores removed rows: `maxever`, `countever`.
  bool ever = false;
  std::uint32_t offset = 0;
  std::optional<HostFunctionId> host;
  /// For `first`, `last`, `collect`, `min_by` and `max_by` in an `Aggregate`: the serial of each window before it,
  /// by which a row that leaves out of turn is found.
  std::vector<ExprId> identity;
  Sketch sketch;
  /// It finishes a split aggregate. Its arguments are the parts of a `Combine`: a count for `count`, `avg` and
  /// `stddev`, and then two doubles for each exact sum: of the values and, for `stddev`, their squares and
  /// `square_error`.
  /// For `min`, they are the arguments of `Beginning` in runtime/core/aggregate/partial.h.
  bool merges = false;
};

/// `column := call`.
struct AggregateResult {
  ColumnId column;
  AggregateCall call;
};

struct Literal {
  Value value;
};

/// A column of any row in scope: the operator's input, a context's properties, a row that a `Fold` visits.
struct ColumnRef {
  ColumnId column;
};

struct VariableRef {
  VariableId variable;
};

/// `current_timestamp`.
struct Now {};

/// The order of the present event among those of its millisecond on all devices: an int.
struct Turn {};

struct Call {
  Function function;
  std::vector<ExprId> arguments;
};

/// Arguments have the function's parameter types. It is not called if one is null, and gives null.
struct HostCall {
  HostFunctionId function;
  std::vector<ExprId> arguments;
};

/// Evaluates `value` once and names it in `body`.
struct Let {
  ColumnId column;
  ExprId value;
  ExprId body;
};

/// The rows that a `Window` holds now, oldest first, with the columns of its input.
struct WindowRows {
  NodeId window;
};

/// `index` (an int) from 0 up to `count`; nothing if `count` is null.
struct Range {
  ColumnId index;
  ExprId count;
};

/// An aggregate computed on the spot: every subquery, table access and enumeration method.
/// `exists (select * from W where w.k = k)` is `count` over `W` with that filter, compared with 0.
/// Equalities in the filter become index lookups. A window's rows hide equal column ids outside.
struct Fold {
  std::variant<WindowRows, Range> over;
  AggregateCall call;
};

/// One result of an `Aggregate` for the group with these keys; that of no rows if there is no such group.
struct GroupValue {
  NodeId aggregate;
  std::vector<ExprId> keys;
  ColumnId result;
  /// With this, the result is an `approx_frequency`, and the value is how often it has seen the probe: a long.
  std::optional<ExprId> probe;
};

using ExprKind = std::variant<Literal, ColumnRef, VariableRef, Now, Turn, Call, HostCall, Let, Fold, GroupValue>;

/// Expressions never change, and may be shared: each use evaluates them again.
struct Expr {
  ExprKind kind;
  Type type;
  Span where;
};

/// `column := value`.
struct Assignment {
  ColumnId column;
  ExprId value;
};

struct SortKey {
  ExprId value;
  bool descending = false;
};

}  // namespace eplc::ir
