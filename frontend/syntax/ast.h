#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "frontend/syntax/expr.h"
#include "ir/quality.h"

// Statements as they were written. Nothing here knows what a name means.
namespace eplc::frontend::ast {

/// `*`, `5`, `1:5`, `*/15` or `last`.
struct CronRange {
  std::optional<Expr> low;
  std::optional<Expr> high;
  std::optional<Expr> step;
  bool last = false;
  ir::Span where;
};

/// Minutes, hours, days, months, weekdays and perhaps seconds.
struct Crontab {
  std::vector<std::vector<CronRange>> fields;
  ir::Span where;
};

/// `Door(opened, room = 'lab')`.
struct EventFilter {
  Name stream;
  std::vector<Expr> conditions;
};

// The terms of `pattern [...]`, as in ir/pattern.h.
namespace term {
struct Event {
  std::optional<Name> tag;
  EventFilter filter;
};
struct Interval {
  Expr period;
};
struct At {
  Crontab when;
};
/// `timer:schedule(period: 1 sec, repetitions: 3)`.
struct Schedule {
  std::vector<Expr> arguments;
};
/// The last of `distinct` may be a period.
struct Every {
  std::vector<Expr> distinct;
};
struct FollowedBy {
  std::optional<Expr> limit;
};
struct And {};
struct Or {};
struct Not {};
struct Until {
  std::optional<Expr> low;
  std::optional<Expr> high;
};
struct Guard {
  std::optional<Expr> within;
  std::optional<Expr> max_matches;
  std::optional<Expr> condition;
};
}  // namespace term

struct Pattern {
  using Kind = std::variant<term::Event, term::Interval, term::At, term::Schedule, term::Every, term::FollowedBy,
                            term::And, term::Or, term::Not, term::Until, term::Guard>;
  Kind kind;
  std::vector<Pattern> children;
  ir::Span where;
  std::uint32_t height = 1;
};

/// `#length(3)`, `.win:time(1 sec)`.
struct View {
  Name name;
  std::vector<Expr> arguments;
};

/// `[partition by k range 10 slide 2]`. `[now]` has no size, and neither has `[range unbounded]`.
struct SqlWindow {
  std::vector<Expr> partition_by;
  std::optional<Expr> size;
  std::optional<Expr> slide;
  bool now = false;
  ir::Span where;
};

struct Windows {
  std::vector<View> views;
  std::optional<SqlWindow> sql;
  bool retain_union = false;

  bool empty() const { return views.empty() && !sql; }
};

/// One stream of a `from` clause, or the trigger of an `on` statement.
struct From {
  enum class Join : std::uint8_t { inner, left, right, full };
  std::variant<EventFilter, Pattern> source;
  Windows windows;
  std::optional<Name> alias;
  bool unidirectional = false;
  Join join = Join::inner;
  std::optional<Expr> on;
  ir::Span where;
};

struct SelectItem {
  Expr value;
  std::optional<Name> alias;
};

/// The pattern of a `match_recognize`.
struct RowPattern {
  enum class Kind : std::uint8_t { variable, sequence, alternation, permutation, group };
  Kind kind = Kind::variable;
  Name variable;
  std::vector<RowPattern> parts;
  /// `?` is optional, `+` repeats, and `*` is both.
  bool optional = false;
  bool repeats = false;
  bool reluctant = false;
  /// `{2,3}`; `{2}` has both.
  std::optional<Expr> at_least;
  std::optional<Expr> at_most;
  ir::Span where;
};

struct Definition {
  Name name;
  Expr value;
};

struct MatchRecognize {
  enum class Skip : std::uint8_t { past_last_row, to_next_row, to_current_row };
  std::vector<Expr> partition_by;
  std::vector<Definition> measures;
  bool all_matches = false;
  Skip skip = Skip::past_last_row;
  RowPattern pattern;
  std::optional<Expr> interval;
  bool or_terminated = false;
  std::vector<Definition> defines;
  ir::Span where;
};

/// `a` and `(a, b)` are keys. The whole `group by` clause is a product.
struct Grouping {
  enum class Kind : std::uint8_t { keys, product, rollup, cube, sets };
  Kind kind = Kind::keys;
  std::vector<Expr> keys;
  std::vector<Grouping> parts;
  ir::Span where;
};

/// In `column.reset()` the target is that call, and the value is null.
struct Assignment {
  Expr target;
  Expr value;
};

struct Output {
  enum class Rows : std::uint8_t { plain, all, first, last, snapshot };
  Rows rows = Rows::plain;
  std::optional<Expr> after_period;
  std::optional<Expr> after_count;
  std::optional<Expr> every_period;
  std::optional<Expr> every_count;
  std::optional<Crontab> at;
  std::optional<Expr> when;
  std::vector<Assignment> then;
  bool when_terminated = false;
  /// `when terminated and condition then set ...`.
  std::optional<Expr> last_when;
  std::vector<Assignment> last_then;
  ir::Span where;

  /// Whether it says when output is due.
  bool is_paced() const { return every_period || every_count || at || when || when_terminated; }
};

struct OrderKey {
  Expr value;
  bool descending = false;
};

/// `istream`, `rstream`, `irstream`.
enum class Rows : std::uint8_t { inserted, removed, both };

struct InsertInto {
  Name stream;
  std::vector<Name> columns;
  Rows rows = Rows::inserted;
};

struct Select {
  std::optional<Name> into_table;
  std::optional<InsertInto> insert;
  Rows rows = Rows::inserted;
  bool distinct = false;
  /// `on ... select and delete`.
  bool and_delete = false;
  std::vector<SelectItem> items;
  std::vector<From> from;
  std::optional<MatchRecognize> match;
  std::optional<Expr> filter;
  std::optional<Grouping> group_by;
  std::optional<Expr> having;
  std::optional<Output> output;
  std::vector<OrderKey> order_by;
  std::optional<Expr> limit;
  std::optional<Expr> offset;
  /// `for grouped_delivery(keys)`.
  std::vector<Expr> delivery_keys;
  ir::Span where;
};

struct Field {
  Name name;
  TypeName type;
};

struct CreateSchema {
  Name name;
  std::vector<Field> fields;
  std::vector<Name> inherits;
  /// `copyfrom A`, and `as A`.
  std::vector<Name> copies;
  /// `create variant schema V as A, B`.
  std::vector<Name> variants;
  std::optional<Name> start_timestamp;
  std::optional<Name> end_timestamp;
};

struct CreateVariable {
  Name name;
  TypeName type;
  bool constant = false;
  std::optional<Expr> initial;
};

struct CreateWindow {
  Name name;
  Windows windows;
  std::vector<Field> fields;
  /// `as select items from model`; `as model` has no items.
  std::optional<Name> model;
  std::vector<SelectItem> items;
  /// `insert [where filter]`: it starts with the rows that the model holds.
  bool copies_rows = false;
  std::optional<Expr> filter;
};

struct CreateTable {
  struct Column {
    Name name;
    /// `int`, or an aggregate over types: `sum(int)`.
    std::variant<TypeName, Expr> type;
    bool primary_key = false;
    /// `window(*) @type(Fix)`.
    std::optional<Name> event_type;
  };
  Name name;
  std::vector<Column> columns;
};

struct CreateIndex {
  Name name;
  Name window;
  std::vector<Expr> keys;
  bool unique = false;
};

/// `expression name { x => body }`; `expression name alias for { body }` sees the names where it is used.
struct DeclareExpression {
  Name name;
  std::vector<Name> parameters;
  Expr body;
  bool alias = false;
};

/// `Door(opened) as d`.
struct TaggedFilter {
  EventFilter filter;
  std::optional<Name> tag;
};

/// `pattern [...] as p`.
struct TaggedPattern {
  Pattern pattern;
  std::optional<Name> tag;
};

/// What starts or ends a context partition. An expression is `after` that period.
using Condition = std::variant<TaggedFilter, TaggedPattern, std::vector<Crontab>, Expr>;

namespace context {
/// `start ... end ...`; `initiated ... terminated ...` is overlapping.
struct Temporal {
  bool overlapping = false;
  bool now = false;
  /// `@inclusive`: the event that completes the starting pattern is seen inside.
  bool inclusive = false;
  std::vector<Expr> distinct;
  std::optional<Condition> start;
  std::optional<Condition> end;
};
struct Keyed {
  struct Item {
    std::vector<Expr> keys;
    TaggedFilter from;
  };
  std::vector<Item> items;
  std::vector<TaggedFilter> initiated;
  std::optional<Condition> end;
};
struct Categories {
  std::vector<Definition> labels;
  EventFilter from;
};
}  // namespace context

struct CreateContext {
  struct Level {
    Name name;
    std::variant<context::Temporal, context::Keyed, context::Categories> kind;
  };
  Name name;
  std::vector<Level> levels;
};

struct OnSet {
  From trigger;
  std::vector<Assignment> assignments;
};

/// Its select reads one named window or table.
struct OnSelect {
  From trigger;
  Select select;
};

/// Each branch has `insert`, `items` and perhaps a `filter`.
struct OnSplit {
  From trigger;
  std::vector<Select> branches;
  bool all = false;
};

/// `on ... merge`; `update` and `delete` are merges with one action.
struct OnMerge {
  struct Action {
    enum class Kind : std::uint8_t { update, erase, insert };
    Kind kind = Kind::update;
    std::vector<Assignment> assignments;
    InsertInto into;
    std::vector<SelectItem> items;
    std::optional<Expr> condition;
  };
  struct Clause {
    bool matched = true;
    std::optional<Expr> condition;
    std::vector<Action> actions;
  };
  From trigger;
  Name window;
  std::optional<Name> alias;
  std::optional<Expr> filter;
  std::vector<Clause> clauses;
  /// `merge W insert select ...`, which looks for no row.
  bool always_insert = false;
};

/// `update istream`.
struct UpdateStream {
  Name stream;
  std::optional<Name> alias;
  std::vector<Assignment> assignments;
  std::optional<Expr> filter;
};

/// `module`, `uses` and `import`. All files share one namespace, so they declare nothing.
struct Header {
  /// `import static java.lang.Math.*`, or one of its functions, after which none needs the prefix.
  bool imports_math = false;
};

/// A statement with a syntax error, and the name that it seems to declare.
struct Broken {
  std::optional<Name> declares;
};

struct Annotation {
  Name name;
  /// Its first string argument.
  std::optional<Name> value;
  /// Of those whose arguments are expressions: `@Keep(30 days, goal: size)`.
  std::vector<Expr> arguments;
};

struct Statement {
  using Kind =
      std::variant<Broken, Header, Select, CreateSchema, CreateVariable, CreateWindow, CreateTable, CreateIndex,
                   DeclareExpression, CreateContext, OnSet, OnSelect, OnSplit, OnMerge, UpdateStream>;
  Kind kind;
  std::vector<Annotation> annotations;
  std::optional<ir::Quality> quality;
  std::vector<DeclareExpression> expressions;
  std::optional<Name> context;
  ir::Span where;
  /// Of its tokens, so that layout and comments do not count.
  std::uint64_t hash = 0;
};

}  // namespace eplc::frontend::ast
