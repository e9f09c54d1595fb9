#include "frontend/binder/rows.h"
#include "frontend/input_limits.h"

namespace eplc::frontend {
namespace {

namespace expr = ast::expr;

Value bind_parameter(Binder& b, const ast::Expr& e, const expr::Parameter& parameter) {
  const auto type = parameter.type ? std::optional(require_builtin_type(*parameter.type)) : std::nullopt;
  if (auto value = defined_value(b, {parameter.name, e.where}, type)) return *value;
  refuse(e.where, fmt::format("parameter '{}' has no value", parameter.name),
         fmt::format("pass -D {}=VALUE", parameter.name));
}

Value bind_case(Binder& b, const Scope& scope, const ast::Expr& e, const expr::Case& shape) {
  Assignments lets;
  std::vector<Value> tests;
  std::vector<Value> results;
  if (shape.has_subject)
    tests.push_back(map(b, bind(b, scope, e.operands[0]), [&](ExprId id) { return b.share(id, lets); }));
  for (std::size_t i = tests.size(); i + 1 < e.operands.size(); i += 2) {
    const ast::Expr& test = e.operands[i];
    tests.push_back(shape.has_subject ? bind(b, scope, test)
                                      : plain(b, bind_as(b, scope, test, ir::kBoolean, "a 'when' condition")));
    results.push_back(bind(b, scope, e.operands[i + 1]));
  }
  if (shape.has_subject) {
    unify(b, tests, "compare");
    for (std::size_t i = 1; i < tests.size(); ++i)
      tests[i] = plain(b, compare(b, ast::Operator::is, tests[0], tests[i]));
    tests.erase(tests.begin());
  }
  results.push_back(shape.has_else ? bind(b, scope, e.operands.back()) : untyped_null(b));
  unify(b, results, "choose between");

  std::vector<std::vector<ExprId>> parts;
  parts.reserve(results.size());
  for (const Value& result : results) parts.push_back(exprs_of(result));
  std::size_t part = 0;
  return map(b, results.back(), [&](ExprId otherwise) {
    std::vector<ExprId> operands;
    for (std::size_t i = 0; i < tests.size(); ++i) operands.insert(operands.end(), {tests[i].id, parts[i][part]});
    operands.push_back(otherwise);
    ++part;
    return b.with(lets, b.apply(Function::choose, std::move(operands)));
  });
}

Value bind_array(Binder& b, const Scope& scope, const ast::Expr& e, const expr::Array& array) {
  std::vector<Value> elements = bind_all(b, scope, e.operands);
  const Value declared = array.element ? null_of_type(b, *array.element) : untyped_null(b);
  if (array.element) {
    for (Value& element : elements) element = convert(b, element, declared, e.where, "an element of this array");
  }
  unify(b, elements, "make an array of");
  std::vector<std::vector<ExprId>> parts;
  parts.reserve(elements.size());
  for (const Value& element : elements)
    parts.push_back(exprs_of(map_to_lists(b, element, [](ExprId id) { return id; })));
  std::size_t part = 0;
  return map_to_lists(b, elements.empty() ? declared : elements.front(), [&](ExprId first) {
    std::vector<ExprId> operands;
    operands.reserve(parts.size());
    for (const std::vector<ExprId>& element : parts) operands.push_back(element[part]);
    ++part;
    return b.call(Function::list_make, std::move(operands), ir::list_of(b.type(first)));
  });
}

Value bind_record(Binder& b, const Scope& scope, const ast::Expr& e, const expr::Record& record) {
  std::vector<Member> members;
  members.reserve(e.operands.size());
  for (std::size_t i = 0; i < e.operands.size(); ++i) {
    members.push_back({record.names[i].text, bind(b, scope, e.operands[i]), record.names[i].where});
  }
  check_distinct_names(members);
  return event(b, std::move(members));
}

Value bind_exists_test(Binder& b, const Scope& scope, const ast::Expr& operand) {
  if (const auto* subquery = operand.as<expr::Subquery>()) return plain(b, bind_exists(b, scope, *subquery->select));
  const Value property = bind(b, scope, operand);
  return plain(b, property.is(ir::kDynamic) ? b.is_present(property.id) : b.boolean(true));
}

/// Binds one node, by its kind.
struct Dispatch {
  Binder& b;
  const Scope& scope;
  const ast::Expr& e;

  [[noreturn]] Value misplaced(std::string_view what, std::string_view place) const {
    refuse(e.where, fmt::format("{} is not a value", what), fmt::format("it belongs {}", place));
  }

  Value operator()(const expr::Literal& literal) const {
    return literal.type ? plain(b, b.add(ir::Literal{literal.value}, *literal.type)) : untyped_null(b);
  }
  Value operator()(const expr::Period&) const {
    return plain(b, b.apply(Function::divide, {b.cast(bind_period(b, scope, e), ir::kDouble), b.float64(1000)}));
  }
  Value operator()(const expr::Parameter& parameter) const { return bind_parameter(b, e, parameter); }
  Value operator()(const expr::Identifier& identifier) const {
    return bind_identifier(b, scope, {identifier.name, e.where});
  }
  Value operator()(const expr::Member&) const { return bind_member(b, scope, e); }
  Value operator()(const expr::Dynamic&) const { return bind_dynamic(b, scope, e); }
  Value operator()(const expr::Index&) const { return bind_index(b, scope, e); }
  Value operator()(const expr::Call& call) const { return bind_call(b, scope, e, call); }
  Value operator()(const expr::Method& method) const { return bind_method(b, scope, e, method.name); }
  Value operator()(const expr::Operation& operation) const { return bind_operation(b, scope, e, operation.op); }
  Value operator()(const expr::Quantified& test) const { return bind_quantified(b, scope, e, test); }
  Value operator()(const expr::Between& range) const { return bind_between(b, scope, e, range); }
  Value operator()(const expr::Case& shape) const { return bind_case(b, scope, e, shape); }
  Value operator()(const expr::Cast& cast) const { return bind_cast(b, scope, e, cast.type); }
  Value operator()(const expr::InstanceOf& test) const { return bind_instance_of(b, scope, e, test); }
  Value operator()(const expr::Array& array) const { return bind_array(b, scope, e, array); }
  Value operator()(const expr::Record& record) const { return bind_record(b, scope, e, record); }
  Value operator()(const expr::Subquery& subquery) const { return bind_subquery(b, scope, *subquery.select); }
  Value operator()(const expr::Exists&) const { return bind_exists_test(b, scope, e.operands[0]); }
  Value operator()(const expr::Named& named) const {
    return misplaced("'" + named.name.text + ":'", "in an aggregate");
  }
  Value operator()(const expr::Ordered&) const { return misplaced("a sort key", "in #sort, #rank or sorted()"); }
  Value operator()(const expr::Lambda&) const { return misplaced("a lambda", "in an enumeration method"); }
  Value operator()(const expr::Star&) const {
    if (!e.operands.empty()) return bind(b, scope, e.operands[0]);
    if (const Value* row = only_row(scope)) return *row;
    return misplaced("'*'", "where there is exactly one stream");
  }
};

}  // namespace

Value bind(Binder& b, const Scope& scope, const ast::Expr& e) {
  const Override at(b.here, e.where);
  const Override deeper(b.current.depth, b.current.depth + 1);
  if (b.current.depth > limit::kExpandedDepth || ++b.current.exprs_bound > limit::kStatementSize) {
    refuse(e.where, "this statement is too large once its declared expressions are written out",
           "an expression may not call itself");
  }
  if (scope.claim) {
    if (auto value = scope.claim(e, scope)) return std::move(*value);
  }
  return std::visit(Dispatch{b, scope, e}, e.kind);
}

std::vector<Value> bind_all(Binder& b, const Scope& scope, Arguments exprs) {
  std::vector<Value> values;
  for (const ast::Expr& e : exprs) values.push_back(bind(b, scope, e));
  return values;
}

ExprId bind_as(Binder& b, const Scope& scope, const ast::Expr& e, ir::Type type, std::string_view role) {
  return as_type(b, bind(b, scope, e), type, e.where, role);
}

std::optional<ExprId> bind_condition(Binder& b, const Scope& scope, const std::optional<ast::Expr>& e,
                                     std::string_view role) {
  return e ? std::optional(bind_as(b, scope, *e, ir::kBoolean, role)) : std::nullopt;
}

std::optional<ExprId> bind_filter(Binder& b, const Scope& scope, const ast::EventFilter& filter) {
  if (filter.conditions.empty()) return std::nullopt;
  std::vector<ExprId> conditions;
  b.for_each_reporting(filter.conditions, [&](const ast::Expr& condition) {
    conditions.push_back(bind_as(b, scope, condition, ir::kBoolean, "a filter"));
  });
  return b.all(std::move(conditions));
}

std::vector<ExprId> bind_keys(Binder& b, const Scope& scope, Arguments keys) {
  std::vector<ExprId> bound;
  for (const Value& key : bind_all(b, scope, keys)) {
    for (const ExprId part : exprs_of(key)) bound.push_back(part);
  }
  return bound;
}

ExprId bind_ordered(Binder& b, const Scope& scope, const ast::Expr& e, std::string_view role) {
  return as_ordered(bind(b, scope, e), e.where, role);
}

std::int64_t bind_constant(Binder& b, const ast::Expr& e, std::int64_t least, std::int64_t most,
                           std::string_view role) {
  const auto value = b.constant<std::int64_t>(bind(b, {}, e).id);
  if (value && *value >= least && *value <= most) return *value;
  refuse(e.where, fmt::format("{} must be a whole number from {} to {}", role, least, most),
         "write such a number, or the name of a constant");
}

void check_arity(const ast::Name& name, std::size_t given, std::size_t least, std::size_t most) {
  if (given >= least && given <= most) return;
  const std::size_t nearest = given < least ? least : most;
  const std::string_view bound = least == most ? "" : given < least ? "at least " : "at most ";
  refuse(name.where,
         fmt::format("'{}' takes {}{} argument{}, not {}", name.text, bound, nearest, nearest == 1 ? "" : "s", given),
         given < least ? "add what is missing" : "drop the rest");
}

}  // namespace eplc::frontend
