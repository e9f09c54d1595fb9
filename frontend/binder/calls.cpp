// What `name(...)` and `receiver.name(...)` mean.
#include <algorithm>

#include "frontend/binder/operator_calls.h"
#include "frontend/binder/rows.h"
#include "frontend/binder/sketches.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

constexpr std::size_t kAny = SIZE_MAX;

Value coalesce(const Invocation& call) {
  call.takes(2, kAny);
  Binder& b = call.b;
  std::vector<Value> values = bind_all(b, call.scope, call.arguments);
  unify(b, values, "choose between");
  if (!values[0].is_event()) {
    std::vector<ExprId> operands;
    operands.reserve(values.size());
    for (const Value& value : values) operands.push_back(value.id);
    return values[0].is_null() ? values[0] : plain(b, b.apply(Function::coalesce, std::move(operands)));
  }
  Value result = values.back();
  for (auto value = values.rbegin() + 1; value != values.rend(); ++value) {
    result = zip(b, *value, result, [&](ExprId x, ExprId y) { return b.choose(b.is_present(value->id), x, y); });
  }
  return result;
}

Value row_extreme(const Invocation& call, Function function) {
  Binder& b = call.b;
  std::vector<Value> values;
  for (const ast::Expr& e : call.arguments)
    values.push_back(plain(b, as_number(b, bind(b, call.scope, e), e.where, call.role())));
  unify(b, values, "compare");
  const ir::Type type = promoted(values[0].type, values[0].type);
  ExprId result = b.cast(values[0].id, type);
  for (std::size_t i = 1; i < values.size(); ++i) result = b.apply(function, {result, b.cast(values[i].id, type)});
  return plain(b, result);
}

std::optional<Value> bind_builtin(const Invocation& call, const std::string& word) {
  if (word == "coalesce") return coalesce(call);
  if (word == "min") return row_extreme(call, Function::least);
  if (word == "max") return row_extreme(call, Function::greatest);
  if (word == "typeof") {
    call.takes(1);
    return bind_type_of(call.b, call.scope, call.arguments[0]);
  }
  if (word != "current_timestamp") return std::nullopt;
  call.takes(0);
  return plain(call.b, call.b.now());
}

/// Functions that a clause would have claimed if they were allowed in it, and those that we lack.
void refuse_misplaced(const Binder& b, const ast::Expr& e, const ast::Name& name) {
  const std::string word = lower_case(name.text);
  if (called_operator(b, e)) {
    refuse(e.where, fmt::format("the operator '{}' is not allowed here", name.text),
           "it goes in 'select' or 'having'; insert its results into a stream, and read that");
  }
  if (is_aggregate(b, e)) {
    refuse(e.where, fmt::format("the aggregate '{}' is not allowed here", name.text),
           "aggregates go in 'select', 'having' and 'order by', and not inside each other");
  }
  if (is_one_of(word, {"prev", "prevtail", "prevcount", "prevwindow", "prior"})) {
    refuse(e.where, fmt::format("'{}' is not allowed here", name.text),
           "it goes in the 'select' or 'where' of a stream");
  }
  if (is_one_of(word, {"grouping", "grouping_id"})) {
    refuse(e.where, fmt::format("'{}' needs a 'group by' with rollup, cube or grouping sets", name.text),
           "for example group by rollup(key)");
  }
  if (word == "istream") unsupported(e.where, "'istream()' here", "it works in a select of one plain stream");
  if (is_one_of(word, {"transpose", "current_evaluation_context", "event_identity_equals"}) &&
      host_overloads(b, name).empty()) {
    unsupported(e.where, fmt::format("the function '{}'", name.text),
                "write a C++ function of that name, and pass it with --host");
  }
}

[[noreturn]] void unknown_function(const Binder& b, const ast::Name& name) {
  std::vector<std::string> known = aggregate_names();
  for (const OpDeclaration& declared : b.options.host.operators) known.push_back(declared.function.name);
  known.insert(known.end(), {"coalesce", "cast", "typeof", "prev", "prior", "current_timestamp"});
  for (const std::string& declared : b.catalog.expressions.names()) known.push_back(declared);
  for (const HostOverload& overload : b.options.host.overloads) known.push_back(overload.name);
  const std::string word = lower_case(name.text);
  if (is_math_function(word)) {
    refuse(name.where, fmt::format("unknown function '{}'", name.text), fmt::format("did you mean 'Math.{}'?", word));
  }
  b.unknown("function", name, known, "define it in a C++ header, and pass that with --host");
}

/// `Math.abs(x)`, or `geo.distance(a, b)` from a host header.
Value bind_static_call(const Invocation& call, const std::string& owner, const ast::Expr& receiver) {
  const ast::Name qualified{owner + "." + call.name.text,
                            {receiver.where.file, receiver.where.begin, call.name.where.end}};
  if (auto value = bind_host_call({call.b, call.scope, qualified, call.arguments})) return std::move(*value);
  if (abbreviates(qualified.text, "java.lang.System.currentTimeMillis")) {
    call.takes(0);
    return plain(call.b, call.b.now());
  }
  if (is_java_class(owner)) return bind_java_call(call, owner);
  if (lower_case(owner) == "math")
    refuse(receiver.where, fmt::format("unknown name '{}'", owner), "did you mean 'Math'?");
  const std::string last = owner.substr(owner.rfind('.') + 1);
  if (last == lower_case(last)) bind(call.b, call.scope, receiver);  // Not a class, so this says what is unknown.
  unsupported(qualified.where, fmt::format("the Java method '{}'", qualified.text),
              "write a C++ function of that name, and pass it with --host");
}

std::optional<Value> bind_any_method(const Invocation& call, const Value& receiver) {
  Binder& b = call.b;
  if (call.name.text == "equals") {
    call.takes(1);
    const Value other = bind(b, call.scope, call.arguments[0]);
    return plain(b, b.only_if(b.is_present(receiver.id), compare(b, ast::Operator::is, receiver, other)));
  }
  if (call.name.text != "toString" || receiver.is_event() || receiver.type.list) return std::nullopt;
  call.takes(0);
  return plain(b, receiver.is(ir::kDynamic) ? b.call(Function::from_dynamic, {receiver.id}, ir::kString)
                                            : b.cast(receiver.id, ir::kString));
}

std::optional<ExprId> bind_number_method(const Invocation& call, ExprId number) {
  const std::string& name = call.name.text;
  if (name == "isNaN" || name == "isInfinite") {
    call.takes(0);
    return call.b.test(name == "isNaN" ? Function::is_nan : Function::is_infinite, {call.b.cast(number, ir::kDouble)});
  }
  if (!is_one_of(name, {"byteValue", "shortValue", "intValue", "longValue", "floatValue", "doubleValue"}))
    return std::nullopt;
  call.takes(0);
  return call.b.cast(number, require_builtin_type({{name.substr(0, name.find('V'))}}));
}

/// What Esper offers on a table's `window(*)` column: `first(x)`, `last(x)` and `window(x)`.
Value bind_window_method(const Invocation& call, const Value& events) {
  call.takes(0, 1);
  Binder& b = call.b;
  Rows rows = rows_of_list(b, events);
  if (!call.arguments.empty())
    rows.element = bind(b, call.scope.with({{"", rows.element, ""}}).claimed_by({}), call.arguments[0]);
  if (call.name.text != "window") return pick_row(b, rows, aggregate_function(call.name.text), rows.element);
  return map(b, collect_rows(b, rows), [&](ExprId part) { return b.only_if(b.is_present(events.id), part); });
}

std::optional<Value> bind_list_method(const Invocation& call, const Value& list) {
  Binder& b = call.b;
  if (list.is_event() && is_one_of(call.name.text, {"first", "last", "window"})) return bind_window_method(call, list);
  const ExprId size = b.call(Function::list_size, {list.id}, ir::kInt);
  if (is_one_of(call.name.text, {"size", "isEmpty"})) {
    call.takes(0);
    return plain(b, call.name.text == "size" ? size : b.test(Function::equal, {size, b.int32(0)}));
  }
  if (!is_one_of(call.name.text, {"get", "contains"})) return std::nullopt;
  call.takes(1);
  if (call.name.text == "get") return element_at(b, list, call.argument(0, ir::kInt));
  const Rows rows = rows_of_list(b, list);
  const ExprId found = compare(b, ast::Operator::is, rows.element, bind(b, call.scope, call.arguments[0]));
  return plain(b,
               b.only_if(b.is_present(list.id), b.test(Function::greater, {count_rows(b, rows, found), b.int64(0)})));
}

/// `e.get('x')`, `e.tags('key')`, and the getter `e.getX()` of a Java bean.
std::optional<Value> bind_field_method(const Invocation& call, const Value& owner) {
  const std::string& name = call.name.text;
  if (call.arguments.size() == 1 && (name == "get" || owner.find(name))) {
    return mapped_member(call.b, call.scope, name == "get" ? owner : *owner.find(name), call.arguments[0]);
  }
  const std::size_t prefix = name.starts_with("get") ? 3 : name.starts_with("is") ? 2 : name.size();
  if (!call.arguments.empty() || prefix == name.size()) return std::nullopt;
  const Value* field = owner.find(lower_case(name.substr(prefix, 1)) + name.substr(prefix + 1));
  return field ? std::optional(usable(call.b, *field)) : std::nullopt;
}

std::optional<Value> bind_typed_method(const Invocation& call, const Value& receiver) {
  if (receiver.type.list) return bind_list_method(call, receiver);
  if (receiver.is_event() || receiver.is(ir::kDynamic)) {
    if (auto field = bind_field_method(call, receiver)) return field;
  }
  std::optional<ExprId> result;
  if (receiver.is(ir::kString)) result = bind_string_method(call, receiver.id);
  if (receiver.is_number()) result = bind_number_method(call, receiver.id);
  if (!result && (receiver.is(ir::kLong) || receiver.is_event())) result = bind_date_method(call, receiver);
  return result ? std::optional(plain(call.b, *result)) : std::nullopt;
}

[[noreturn]] void unknown_method(const Value& receiver, const ast::Name& name) {
  std::vector<std::string> known{"equals", "toString"};
  if (receiver.is(ir::kString)) known = string_method_names();
  if (receiver.is(ir::kLong)) known = date_method_names();
  if (receiver.type.list) known = enumeration_method_names();
  refuse(name.where, fmt::format("{} has no method '{}'", describe(receiver), name.text),
         receiver.is(ir::kDynamic) ? "give it a type with cast(..., string)" : suggest(name.text, known));
}

}  // namespace

const ast::DeclareExpression* find_declared(Binder& b, const std::string& name) {
  for (const ast::DeclareExpression& local : b.current.syntax->expressions) {
    if (local.name.text == name) return &local;
  }
  const auto* global = b.use(b.catalog.expressions, name);
  return global ? *global : nullptr;
}

std::optional<Value> bind_declared(Binder& b, const Scope& scope, const ast::Name& name, Arguments arguments) {
  const ast::DeclareExpression* declared = find_declared(b, name.text);
  if (!declared) return std::nullopt;
  check_arity(name, arguments.size(), declared->parameters.size(), declared->parameters.size());
  Scope inside{.outer = declared->alias ? &scope : nullptr, .claim = scope.claim};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    inside.rows.push_back({declared->parameters[i].text, bind(b, scope, arguments[i])});
  }
  return bind(b, inside, declared->body);
}

Value bind_call(Binder& b, const Scope& scope, const ast::Expr& e, const ast::expr::Call& call) {
  const Invocation invocation{b, scope, call.name, e.operands};
  if (auto value = bind_declared(b, scope, call.name, e.operands)) return std::move(*value);
  refuse_misplaced(b, e, call.name);
  if (call.distinct) refuse(e.where, "only an aggregate can be 'distinct'", "drop 'distinct'");
  if (auto value = bind_builtin(invocation, lower_case(call.name.text))) return std::move(*value);
  if (auto value = bind_host_call(invocation)) return std::move(*value);
  if (b.catalog.imports_math && is_math_function(call.name.text)) return bind_java_call(invocation, "Math");
  if (e.operands.size() != 1 || !names_value(b, scope, call.name.text)) unknown_function(b, call.name);
  const Value owner = bind_identifier(b, scope, call.name);
  return owner.type.list ? element_at(b, owner, invocation.argument(0, ir::kInt))
                         : mapped_member(b, scope, owner, e.operands[0]);
}

Value bind_method(Binder& b, const Scope& scope, const ast::Expr& e, const ast::Name& name) {
  const Invocation call{b, scope, name, Arguments(e.operands).subspan(1)};
  if (const auto owner = ast::dotted_name(e.operands[0])) {
    if (!names_value(b, scope, owner->substr(0, owner->find('.'))))
      return bind_static_call(call, *owner, e.operands[0]);
  }
  if (auto value = bind_count_min_method(call, e.operands[0])) return std::move(*value);
  if (is_enumeration_method(name.text)) return bind_enumeration(call, e.operands[0]);
  const Value receiver = bind(b, scope, e.operands[0]);
  auto result = bind_any_method(call, receiver);
  if (!result) result = bind_typed_method(call, receiver);
  if (!result) unknown_method(receiver, name);
  return std::move(*result);
}

}  // namespace eplc::frontend
