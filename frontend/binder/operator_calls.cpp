#include "frontend/binder/operator_calls.h"

#include <algorithm>

#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

/// `given` as a payload of that shape. An event may have more fields, but none may be missing.
Value as_payload(Binder& b, const Value& given, const Value& shape, ir::Span where, const std::string& role) {
  if (!shape.is_event() || !given.is_event() || given.type != shape.type) return convert(b, given, shape, where, role);
  Value payload = shape;
  payload.id = given.id;
  for (Member& member : payload.members) {
    const Value* field = given.find(member.name);
    if (!field) {
      refuse(where, fmt::format("{} needs a field '{}'", role, member.name),
             fmt::format("give it one, as in new {{{} = ...}}", member.name));
    }
    member.value = as_payload(b, *field, member.value, where, fmt::format("field '{}' of {}", member.name, role));
  }
  return payload;
}

}  // namespace

const OpDeclaration* called_operator(const Binder& b, const ast::Expr& e) {
  const auto* call = e.as<ast::expr::Call>();
  for (const OpDeclaration& declared : b.options.host.operators) {
    if (call && declared.function.name == call->name.text) return &declared;
  }
  return nullptr;
}

void check_operator_names(const Binder& b) {
  for (const OpDeclaration& declared : b.options.host.operators) {
    const std::string& name = declared.function.name;
    if (std::ranges::count(aggregate_names(), lower_case(name)) == 0) continue;
    refuse(declared.function.where, fmt::format("an operator named '{}' would hide the aggregate", name),
           fmt::format("rename its file, or add a line such as '%name {}_items'", name));
  }
}

std::optional<Value> OperatorCalls::claim(const ast::Expr& e, const Scope& scope) {
  const OpDeclaration* declared = called_operator(b_, e);
  return declared ? bind_call(*declared, e, scope) : aggregation_.claim(e, scope);
}

Value OperatorCalls::bind_call(const OpDeclaration& declared, const ast::Expr& e, const Scope& scope) {
  const ir::HostFunction& function = declared.function;
  const ir::HostOperator& op = function.op.value();
  const ast::expr::Call& syntax = *e.as<ast::expr::Call>();
  check_arity(syntax.name, e.operands.size(), op.inputs.size(), op.inputs.size());
  if (syntax.distinct) refuse(e.where, "only an aggregate can be 'distinct'", "drop 'distinct'");
  check_rows(declared, e.where);
  b_.depend_on(declared.signature);
  const auto [entry, is_new] = b_.catalog.operators.try_emplace(function.name);
  if (is_new) entry->second = b_.graph.host_functions.add(function);
  ir::HostCall call{entry->second};
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const std::vector<ExprId> columns = exprs_of(bind_payload(op, op.inputs[i], e.operands[i], scope));
    call.arguments.insert(call.arguments.end(), columns.begin(), columns.end());
  }
  const ExprId id = b_.add(std::move(call), ir::kBoolean);
  const auto known = std::ranges::find(calls_, id, [](const Call& each) { return each.apply.call; });
  return known != calls_.end() ? known->result : calls_.emplace_back(new_call(function, id, e.where)).result;
}

void OperatorCalls::check_rows(const OpDeclaration& declared, ir::Span where) const {
  const std::string& name = declared.function.name;
  if (!b_.current.lambda_columns.empty())
    refuse(where, fmt::format("the operator '{}' cannot be called in a lambda", name), "give it the whole array");
  if (declared.function.state_bytes > 0 &&
      (select_.insert ? select_.insert->rows : select_.rows) != ast::Rows::inserted) {
    refuse(where, fmt::format("'{}' has %state, so it cannot be called again for a row that leaves", name),
           "insert its results into a stream first");
  }
  if (declared.function.op.value().windows.empty() || feed_.per_trigger) return;
  const bool is_paced = feed_.has_batches || feed_.slides || select_.output;
  if (declared.wants_batches && !is_paced) {
    refuse(where, fmt::format("'{}' reads a fixed window", name),
           "give its stream one, such as #time_batch(10 sec) or #length_batch(100); or make its %in 'sliding'");
  }
  if (!feed_.removes && !b_.context)
    refuse(where, fmt::format("'{}' reads a window", name), "give its stream one, such as #time(10 sec)");
}

Value OperatorCalls::bind_payload(const ir::HostOperator& op, HostField port, const ast::Expr& argument,
                                  const Scope& scope) {
  const bool has_window = op.windows.contains(port.name);
  port.type.list &= !has_window;
  const bool is_star = argument.as<ast::expr::Star>() && argument.operands.empty();
  const Value given = is_star ? whole_row_for(port, argument.where)
                              : bind(b_, has_window ? scope.claimed_by(feed_.scope.claim) : scope, argument);
  const Value payload = as_payload(b_, given, shape_of(b_, port), argument.where, fmt::format("'{}'", port.name));
  return has_window ? aggregation_.collected(payload) : payload;
}

/// `*` is the row for a struct, and otherwise its field that has the port's name, or `value`, or its only one.
Value OperatorCalls::whole_row_for(const HostField& port, ir::Span where) const {
  if (feed_.scope.rows.size() != 1) refuse(where, "it is not clear which stream '*' is", "name one");
  const Value& row = feed_.scope.rows.front().value;
  if (!port.members.empty() && !port.type.list) return row;
  const std::vector<std::string> names = row.member_names();
  for (const std::string& name : {port.name, std::string("value"), names.size() == 1 ? names.front() : ""}) {
    if (const Value* field = row.find(name)) return *field;
  }
  refuse(where, fmt::format("it is not clear which field '{}' takes", port.name), "name one: " + join(names, ", "));
}

OperatorCalls::Call OperatorCalls::new_call(const ir::HostFunction& function, ExprId call, ir::Span where) {
  std::vector<Member> ports;
  for (const HostField& port : function.op.value().outputs) ports.push_back({port.name, shape_of(b_, port), where});
  const Value row = new_row(b_, event(b_, std::move(ports)));
  const ir::Schema results = columns_of(b_, row);
  for (const ColumnId column : results) aggregation_.note_computed(column);
  return {{call, results, function.state_bytes > 0}, row.members.size() == 1 ? row.members.front().value : row, where};
}

std::vector<ExprId> OperatorCalls::exprs() const {
  std::vector<ExprId> all;
  all.reserve(calls_.size());
  for (const Call& call : calls_) all.push_back(call.apply.call);
  return all;
}

bool OperatorCalls::any_is_read_by(const std::vector<ExprId>& exprs) const {
  ir::ColumnSet read;
  for (const ExprId e : exprs) read.merge(ir::columns_read(b_.graph, e));
  return std::ranges::any_of(calls_, [&](const Call& call) {
    return std::ranges::any_of(call.apply.results, [&](ColumnId column) { return read.contains(column); });
  });
}

NodeId OperatorCalls::emit(NodeId input) const {
  for (const Call& call : calls_) {
    const Override at(b_.here, call.where);
    ir::Apply apply = call.apply;
    apply.call = aggregation_.resolve(apply.call);
    input = b_.then(input, std::move(apply));
  }
  return input;
}

}  // namespace eplc::frontend
