#pragma once

#include <optional>
#include <vector>

#include "frontend/binder/expressions.h"

// What a statement reads. Each part is bound first and emitted later, because the rest of the statement adds to it
// (`prev`, `prior`), and because the windows of its subqueries must come before it.
namespace eplc::frontend {

/// One reading of a stream, a named window or a table.
struct Reader {
  const StreamInfo* stream = nullptr;
  Value row;
  std::optional<ColumnId> serial;
  /// From the stream's columns to the reader's own, if it has any.
  std::optional<Assignments> renames;
  std::optional<ExprId> filter;
  /// It ignores the rows that leave a named window.
  bool inserts_only = false;
};

/// A view such as `#uni(price)`, which delivers figures about the window in place of its rows.
struct Summary {
  ir::Aggregate aggregate;
  Assignments figures;
  /// The figures that name the group.
  std::vector<ExprId> keys;
  /// Holds the latest figures of each group, for a join or a subquery.
  std::optional<ir::Window> latest;
};

/// One item of a `from` clause.
struct Input {
  Row row;
  /// One, or those of the pattern.
  std::vector<Reader> readers;
  std::optional<ir::Pattern> pattern;
  /// Columns to add before the window.
  Assignments extra;
  ir::Prior prior;
  std::optional<ir::Window> window;
  std::optional<Summary> summary;
  /// `[range 10 slide 5]`.
  std::optional<ir::Pace> slide;
  /// Its statement shows no removed rows, so they may be dropped where `prior` has no values for them.
  bool inserts_suffice = false;
  /// A join looks into its window, and gets no rows from it.
  bool in_place = false;
  /// Its statement only shows its rows at set times, which a table can do too.
  bool polled = false;
  ir::Span where;

  /// The named window or table that it reads.
  const StreamInfo* stored() const { return !pattern && readers[0].stream->window ? readers[0].stream : nullptr; }
  std::optional<ColumnId> serial() const;
};

/// A statement's only input may keep its stream's columns. Others need their own, to be told apart.
enum class Columns : std::uint8_t { shared, own };

// input.cpp
Reader open_reader(Binder& b, const ast::Name& name, Columns columns);
/// Its filters also see `outer`.
Input bind_input(Binder& b, const ast::From& from, Columns columns, const Scope* outer = nullptr);
/// The trigger of an `on` statement or of a context.
Input bind_trigger(Binder& b, const ast::From& from, const Scope* outer = nullptr);
NodeId emit(Binder& b, const Input& input);
/// Refuses state over a named window that may already hold rows when a partition of the context opens.
void check_sees_all_rows(Binder& b, const Input& input);
[[noreturn]] void refuse_prior_of_removed_rows(ir::Span where);
Value bind_prior(const Invocation& call, std::span<Input> inputs);
/// Binds `prior` and the `prev` family, by adding to the input that their argument reads.
Scope::Claim claim_history(Binder& b, std::vector<Input>& inputs);
/// The value `distance` rows ago.
Value lagged(Binder& b, ir::Prior& prior, const Value& value, std::int64_t distance);

// windows.cpp
/// Sets the window, summary and slide of an input, whose row a summary replaces.
void bind_windows(Binder& b, const ast::Windows& windows, Input& input);
ir::Window keep_all(Builder& b);
/// The order of the rows in a `#sort` or `#rank`; nothing for other windows.
std::vector<ir::SortKey> held_order(Builder& b, const ir::Window& window);

// summaries.cpp
bool is_summary(std::string_view view);
void bind_summary(Binder& b, const ast::View& view, Arguments group_by, Input& input);

/// Makes sure that the input ends in a `Window`, which keeps all rows unless the query names another.
void store_rows(Binder& b, Input& input);

// pattern.cpp
/// Sets the pattern, readers and row of an input.
void bind_pattern(Binder& b, const ast::Pattern& pattern, const Scope* outer, Input& input);

// schedule.cpp
/// `timer:schedule` fires after `delay`; under `every`, `most` times in all.
struct Schedule {
  ExprId delay{};

  std::optional<std::int64_t> most;
};
Schedule bind_schedule(Binder& b, const Scope& scope, Arguments arguments);

// match.cpp
struct BoundMatch {
  ir::Match match;
  Assignments measures;
  Value row;
};
/// `prev` in a `define` adds to the input.
BoundMatch bind_match(Binder& b, const ast::MatchRecognize& match, Input& input);

// join.cpp
/// Changes the inputs to suit their sides.
ir::Join bind_join(Binder& b, const std::vector<ast::From>& from, std::vector<Input>& inputs);

// expression_window.cpp
ir::KeepWhile bind_expression_window(const Invocation& view, bool batches);

}  // namespace eplc::frontend
