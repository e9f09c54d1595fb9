#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/binder/builder.h"

namespace eplc::frontend {

struct Member;

/// What an expression of the query stands for. The IR has no events, so an event is an IR expression for each of its
/// fields, and an array of events a list for each. A value whose expressions are columns describes a stream's rows.
struct Value {
  enum class Kind : std::uint8_t {
    plain,
    /// The literal `null`, which takes whatever type is wanted.
    null,
    event,
    /// An array in an array of events, which the IR cannot hold. It is refused when it is used.
    nested_array,
  };
  /// For an event, whether it is there: true, or null.
  ExprId id{};
  ir::Type type;
  Kind kind = Kind::plain;
  /// The declared type that an event came from, if any; for a `countMinSketch` column, its table.
  std::string schema;
  std::vector<Member> members;

  bool is_null() const { return kind == Kind::null; }
  bool is_event() const { return kind == Kind::event; }
  bool is(ir::Type wanted) const { return kind == Kind::plain && type == wanted; }
  bool is_number() const { return kind == Kind::plain && ir::is_number(type); }
  bool is_integer() const { return kind == Kind::plain && ir::is_integer(type); }
  /// The member of that name, hidden or not as asked.
  const Value* find(std::string_view name, bool hidden = false) const;
  std::vector<std::string> member_names() const;
};

struct Member {
  std::string name;
  Value value;
  ir::Span where;
  /// An undeclared field, which only `name?` reads.
  bool hidden = false;
  /// It came from `*`, so a stream that lacks it may drop it.
  bool from_wildcard = false;
};

/// "an int", "an event", "an array of string".
std::string describe(const Value& value);

Value plain(const Builder& b, ExprId id);
Value untyped_null(Builder& b);
/// A null of the value's type.
Value null_like(Builder& b, const Value& value);
Value event(Builder& b, std::vector<Member> members, std::string schema = {});

void check_distinct_names(const std::vector<Member>& members);
/// Refuses a `nested_array`.
Value usable(const Builder& b, const Value& value);

/// The value with `change` applied to each of its expressions.
Value map(Builder& b, const Value& value, const std::function<ExprId(ExprId)>& change);
/// The same, where `gather` makes a list of an expression.
Value map_to_lists(Builder& b, const Value& value, const std::function<ExprId(ExprId)>& gather);
/// The value made of `combine` on the expressions of two values of one shape.
Value zip(Builder& b, const Value& first, const Value& second, const std::function<ExprId(ExprId, ExprId)>& combine);
bool same_shape(const Value& first, const Value& second);
std::vector<ExprId> exprs_of(const Value& value);

/// The value in new columns, named after `name`. `assignments` gets what each of them takes.
Value copy(Builder& b, const Value& value, const std::string& name, Assignments& assignments);
/// The same for the fields of a row, which is always there.
Value copy_row(Builder& b, const Value& row, Assignments& assignments);
/// Adds the assignments that give `target`, which is in columns, a value of its shape.
void assign(const Builder& b, const Value& target, const Value& value, Assignments& assignments);
/// A row of that shape in new columns.
Value new_row(Builder& b, const Value& shape);

/// The columns of a row that is in columns, and the same as the outside sees them.
ir::Schema columns_of(const Builder& b, const Value& row);
std::vector<ir::Field> fields_of(const Builder& b, const Value& row, bool with_hidden);

}  // namespace eplc::frontend
