#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/binder/binder.h"
#include "frontend/binder/types.h"

// The binding of expressions, a file for each construct. Every function refuses the statement at an error.
namespace eplc::frontend {

using Arguments = std::span<const ast::Expr>;

// expression.cpp
Value bind(Binder& b, const Scope& scope, const ast::Expr& e);
std::vector<Value> bind_all(Binder& b, const Scope& scope, Arguments exprs);
/// `role` completes "... must be a boolean".
ExprId bind_as(Binder& b, const Scope& scope, const ast::Expr& e, ir::Type type, std::string_view role);
std::optional<ExprId> bind_condition(Binder& b, const Scope& scope, const std::optional<ast::Expr>& e,
                                     std::string_view role);
/// The `and` of the conditions in a stream's brackets.
std::optional<ExprId> bind_filter(Binder& b, const Scope& scope, const ast::EventFilter& filter);
/// Values that rows are grouped by. An event counts as its fields.
std::vector<ExprId> bind_keys(Binder& b, const Scope& scope, Arguments keys);
ExprId bind_ordered(Binder& b, const Scope& scope, const ast::Expr& e, std::string_view role);
/// A whole number that is known now, from `least` to `most`.
std::int64_t bind_constant(Binder& b, const ast::Expr& e, std::int64_t least, std::int64_t most, std::string_view role);
/// Refuses a call of `name` that has fewer than `least` or more than `most` arguments.
void check_arity(const ast::Name& name, std::size_t given, std::size_t least, std::size_t most);

// names.cpp
Value bind_identifier(Binder& b, const Scope& scope, const ast::Name& name);
Value bind_member(Binder& b, const Scope& scope, const ast::Expr& e);
Value bind_dynamic(Binder& b, const Scope& scope, const ast::Expr& e);
Value bind_index(Binder& b, const Scope& scope, const ast::Expr& e);
Value member_of(Binder& b, const Value& event, const ast::Name& name);
/// `event('name')`, and the same on a dynamic value.
Value mapped_member(Binder& b, const Scope& scope, const Value& receiver, const ast::Expr& key);
Value element_at(Binder& b, const Value& list, ExprId index);
/// The row of the nearest scope that has streams, if it has just one.
const Value* only_row(const Scope& scope);
/// Whether the name is a field or an alias.
bool names_field(Binder& b, const Scope& scope, const std::string& name);
/// Whether it is one of those, or anything else that has a value.
bool names_value(Binder& b, const Scope& scope, const std::string& name);

// defines.cpp
/// What `-D` gives for `name`, read as `type` or else as what it looks like.
std::optional<Value> defined_value(Binder& b, const ast::Name& name, std::optional<ir::Type> type);

// operators.cpp
Value bind_operation(Binder& b, const Scope& scope, const ast::Expr& e, ast::Operator op);
/// A null candidate leaves open what the others do not decide, except that `> any` and its like skip it.
bool skips_nulls(const ast::expr::Quantified& test);
Value bind_quantified(Binder& b, const Scope& scope, const ast::Expr& e, const ast::expr::Quantified& test);
Value bind_between(Binder& b, const Scope& scope, const ast::Expr& e, const ast::expr::Between& range);
ExprId compare(Binder& b, ast::Operator op, const Value& left, const Value& right);

/// The condition with `is` for each `=` between its `and`s whose sides satisfy `applies`.
ExprId with_null_safe_equalities(Binder& b, ExprId condition, const std::function<bool(ExprId, ExprId)>& applies);

// casts.cpp
Value bind_cast(Binder& b, const Scope& scope, const ast::Expr& e, const ast::TypeName& type);
Value bind_instance_of(Binder& b, const Scope& scope, const ast::Expr& e, const ast::expr::InstanceOf& test);
Value bind_type_of(Binder& b, const Scope& scope, const ast::Expr& operand);

// periods.cpp
/// Milliseconds, as a long. A plain number counts seconds.
ExprId bind_period(Binder& b, const Scope& scope, const ast::Expr& e);
/// A period, or a count as a long, that must be above zero.
ExprId bind_duration(Binder& b, const Scope& scope, const ast::Expr& e, std::string_view role);
ExprId bind_count(Binder& b, const Scope& scope, const ast::Expr& e, std::string_view role);
/// Such an amount for an operator to which null means nothing: a variable may still come to hold it.
ExprId zero_if_null(Binder& b, ExprId amount);
ir::Crontab bind_crontab(Binder& b, const ast::Crontab& crontab);

// calls.cpp
Value bind_call(Binder& b, const Scope& scope, const ast::Expr& e, const ast::expr::Call& call);
Value bind_method(Binder& b, const Scope& scope, const ast::Expr& e, const ast::Name& name);
const ast::DeclareExpression* find_declared(Binder& b, const std::string& name);
/// The declared expression of that name, applied to the arguments.
std::optional<Value> bind_declared(Binder& b, const Scope& scope, const ast::Name& name, Arguments arguments);

/// A call whose arguments are not bound yet.
struct Invocation {
  Binder& b;
  const Scope& scope;
  const ast::Name& name;
  Arguments arguments;

  void takes(std::size_t least, std::size_t most) const { check_arity(name, arguments.size(), least, most); }
  void takes(std::size_t count) const { takes(count, count); }
  std::string role() const { return fmt::format("this argument of '{}'", name.text); }
  ExprId argument(std::size_t i, ir::Type type) const { return bind_as(b, scope, arguments[i], type, role()); }
};

// java.cpp: the static members of Math and of the boxed types. `owner` may be anything.
bool is_math_function(std::string_view name);
bool is_java_class(std::string_view owner);
Value bind_java_call(const Invocation& call, std::string_view owner);
Value bind_java_constant(Binder& b, std::string_view owner, const ast::Name& name);

// strings.cpp
std::optional<ExprId> bind_string_method(const Invocation& call, ExprId text);
std::vector<std::string> string_method_names();
/// A pattern for RE2, which refuses what only Java's engine has.
ExprId bind_regexp(Binder& b, const Scope& scope, const ast::Expr& pattern);

// dates.cpp
/// `receiver` is a long, or an event that has timestamps.
std::optional<ExprId> bind_date_method(const Invocation& call, const Value& receiver);
std::vector<std::string> date_method_names();

// intervals.cpp
std::optional<ExprId> bind_interval_method(const Invocation& call, const Value& receiver);

// host_calls.cpp
/// The overloads that `name` may mean, by position in the host library.
std::vector<std::size_t> host_overloads(const Binder& b, const ast::Name& name);
struct HostInvocation {
  std::size_t overload = 0;
  ir::HostFunctionId function{};
  std::vector<ExprId> arguments;
};
HostInvocation resolve_host_call(const Invocation& call, const std::vector<std::size_t>& overloads);
/// Nothing if the host headers have no such name.
std::optional<Value> bind_host_call(const Invocation& call);
bool has_role(const Binder& b, const std::vector<std::size_t>& overloads, ir::HostFunction::Role role);

// aggregates.cpp
/// An aggregate that a clause is asked to compute.
struct Reduction {
  ir::AggregateCall call;
  ir::Type type;
  std::string name;
  /// `sum(x, group_by: k)`.
  std::optional<std::vector<ExprId>> group_by;
  /// For `rate`: it takes the rows that have left the window, or those that came in the last `recent` milliseconds.
  bool of_leavers = false;
  std::optional<ExprId> recent;
  /// For `approx_frequency`: the value that it is asked for, which is of the row that is reported.
  std::optional<ExprId> probe;

  bool takes_other_rows() const { return group_by || of_leavers || recent || probe; }
};
using Reducer = std::function<ExprId(const Reduction&)>;
bool is_aggregate(const Binder& b, const ast::Expr& e);
/// Of an aggregate, by its name in lower case.
ir::AggregateFunction aggregate_function(std::string_view name);
std::vector<std::string> aggregate_names();
/// `row` is what `*` stands for, if there is just one stream.
Value bind_aggregate(Binder& b, const Scope& scope, const ast::Expr& e, const Value* row, const Reducer& reduce,
                     bool windowless = false);

}  // namespace eplc::frontend
