// `cast`, `instanceof` and `typeof`.
#include <array>

#include "frontend/binder/expressions.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

/// The simple name of the Java class that would hold the value.
std::string java_name(ir::Type type) {
  constexpr std::array kNames{"Boolean", "Byte", "Short", "Integer", "Long", "Float", "Double", "String", "Object"};
  return std::string(kNames.at(ir::index(type.scalar))) + (type.list ? "[]" : "");
}

std::vector<ir::Type> types_meant(const ast::TypeName& name) {
  if (is_one_of(name.name.text, {"Number", "java.lang.Number"})) {
    return {ir::kByte, ir::kShort, ir::kInt, ir::kLong, ir::kFloat, ir::kDouble};
  }
  return {require_builtin_type(name)};
}

}  // namespace

Value bind_cast(Binder& b, const Scope& scope, const ast::Expr& e, const ast::TypeName& type) {
  const Value value = bind(b, scope, e.operands[0]);
  const Value target = null_of_type(b, type);
  if (e.operands.size() > 1) {
    if (!target.is(ir::kLong)) refuse(type.name.where, "'dateformat' reads a time", "cast to long");
    const ExprId text = value.is(ir::kDynamic) ? b.call(Function::from_dynamic, {value.id}, ir::kString)
                                               : as_type(b, value, ir::kString, e.operands[0].where, "a date to parse");
    return plain(b, b.call(Function::date_parse, {text, bind_as(b, scope, e.operands[1], ir::kString, "a date format")},
                           ir::kLong));
  }
  if (value.is(ir::kDynamic) && !target.is_event() && !target.is(ir::kDynamic)) {
    return plain(b, b.call(Function::from_dynamic, {value.id}, target.type));
  }
  const auto is_simple = [](const Value& v) { return v.is_number() || v.is(ir::kString) || v.is(ir::kBoolean); };
  if (is_simple(value) && is_simple(target)) return plain(b, b.cast(value.id, target.type));
  return convert(b, value, target, e.operands[0].where, "the operand of this cast");
}

Value bind_instance_of(Binder& b, const Scope& scope, const ast::Expr& e, const ast::expr::InstanceOf& test) {
  const Value value = bind(b, scope, e.operands[0]);
  if (value.is_event()) unsupported(e.where, "'instanceof' on an event", "give each type a field that names it");
  std::vector<ExprId> outcomes;
  for (const ast::TypeName& name : test.types) {
    for (const ir::Type type : types_meant(name)) {
      if (type == value.type || type == ir::kDynamic) return plain(b, b.is_present(value.id));
      if (!value.is(ir::kDynamic)) continue;
      outcomes.push_back(
          b.test(Function::same, {b.call(Function::dynamic_type, {value.id}, ir::kString), b.string(java_name(type))}));
    }
  }
  return plain(b, b.any(std::move(outcomes)));
}

Value bind_type_of(Binder& b, const Scope& scope, const ast::Expr& operand) {
  const Value value = bind(b, scope, operand);
  if (value.is_event()) unsupported(operand.where, "'typeof' on an event", "give each type a field that names it");
  if (value.is(ir::kDynamic)) return plain(b, b.call(Function::dynamic_type, {value.id}, ir::kString));
  return plain(b, b.only_if(b.is_present(value.id), b.string(java_name(value.type))));
}

}  // namespace eplc::frontend
