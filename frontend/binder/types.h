#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "frontend/binder/binder.h"

// Type names, and the conversions that happen without a cast.
namespace eplc::frontend {

/// `int`, `Integer`, `java.lang.String[]`; nothing for any other name.
std::optional<ir::Type> builtin_type(const ast::TypeName& name);
/// The same, but any other name is refused.
ir::Type require_builtin_type(const ast::TypeName& name);
/// A null of that type, which may be a schema or an array of one.
Value null_of_type(Binder& b, const ast::TypeName& name);

/// The type of arithmetic on two numbers: at least int, and double where a float meets an integer.
ir::Type promoted(ir::Type first, ir::Type second);
/// Java's order: byte, short, int, long, float, double.
bool widens(ir::Type from, ir::Type to);

/// The value as that type if it widens to it, or is a literal that the type can hold: `200` as a short.
std::optional<ExprId> fitted_constant(Binder& b, ExprId value, ir::Type type);

/// The value as a number, or a refusal that names its `role`.
ExprId as_number(Binder& b, const Value& value, ir::Span where, std::string_view role);
/// The value if it has an order: a number, a string or a boolean.
ExprId as_ordered(const Value& value, ir::Span where, std::string_view role);
/// The value as that type, to which it must widen.
ExprId as_type(Binder& b, const Value& value, ir::Type type, ir::Span where, std::string_view role);
/// The value in the shape of `target`: numbers widen, and events match by field name. `role` names the target.
Value convert(Binder& b, const Value& value, const Value& target, ir::Span where, std::string_view role);

/// Converts the values to one type. `what` completes "cannot ... an int and a string".
void unify(Binder& b, std::vector<Value>& values, std::string_view what);

}  // namespace eplc::frontend
