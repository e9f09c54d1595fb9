// `create variable` and `on ... set`.
#include "frontend/binder/input.h"
#include "frontend/binder/statements.h"
#include "ir/analysis.h"
#include "ir/walk.h"

namespace eplc::frontend {
namespace {

ir::VariableId assigned_variable(Binder& b, const ast::Expr& target) {
  const auto* identifier = target.as<ast::expr::Identifier>();
  if (!identifier) unsupported(target.where, "an assignment to a part of a variable", "assign the whole value");
  const ast::Name name{identifier->name, target.where};
  const VariableInfo* variable = b.use(b.catalog.variables, name.text);
  if (!variable) b.unknown("variable", name, b.catalog.variables.names(), "declare it with 'create variable'");
  if (!variable->id) refuse(name.where, fmt::format("'{}' is a constant", name.text), "declare it without 'constant'");
  check_visible(b, b.graph.variables[*variable->id].context, name);
  return *variable->id;
}

/// A constant is just its expression, which therefore may not change.
void check_is_constant(Binder& b, const Value& value, const ast::CreateVariable& variable) {
  if (ir::effects_of(b.graph, exprs_of(value)).deterministic() && ir::columns_read(b.graph, value.id).empty()) return;
  refuse(variable.name.where, fmt::format("the value of the constant '{}' can change", variable.name.text),
         "declare it without 'constant'");
}

}  // namespace

void bind_statement(Binder& b, const ast::CreateVariable& variable) {
  const ast::Name& name = variable.name;
  Value value = null_of_type(b, variable.type);
  if (value.is_event())
    unsupported(variable.type.name.where, "variables that hold events", "use a table, or a variable for each field");
  if (variable.initial) {
    const Value initial = bind(b, {}, *variable.initial);
    if (!ir::effects_of(b.graph, exprs_of(initial)).nodes.empty())
      refuse(variable.initial->where, "an initial value cannot read a stream", "assign it with 'on ... set'");
    value = convert(b, initial, value, variable.initial->where, "'" + name.text + "'");
  }
  value = defined_value(b, name, value.type).value_or(value);
  VariableInfo info{value};
  if (variable.constant) {
    check_is_constant(b, value, variable);
  } else {
    info.id = b.graph.variables.add({name.text, value.type, value.id, b.context, b.statement()});
    info.value.id = b.add(ir::VariableRef{*info.id}, value.type);
  }
  b.catalog.variables.declare(name, std::move(info), b.fingerprint());
}

VariableAssignments bind_variable_assignments(Binder& b, const Scope& scope,
                                              const std::vector<ast::Assignment>& assignments) {
  VariableAssignments bound;
  b.for_each_reporting(assignments, [&](const ast::Assignment& assignment) {
    const ir::VariableId id = assigned_variable(b, assignment.target);
    const ir::Variable variable = b.graph.variables[id];
    bound.emplace_back(id, bind_as(b, scope, assignment.value, variable.type, "'" + variable.name + "'"));
  });
  return bound;
}

void bind_statement(Binder& b, const ast::OnSet& statement) {
  const Input trigger = bind_trigger(b, statement.trigger);
  ir::SetVariables set{bind_variable_assignments(b, {{trigger.row}}, statement.assignments)};
  b.node(std::move(set), {emit(b, trigger)}, {});
}

}  // namespace eplc::frontend
