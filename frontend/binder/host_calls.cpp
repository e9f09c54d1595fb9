// Calls of the functions in `--host` headers.
#include <algorithm>

#include "frontend/binder/expressions.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

using Role = ir::HostFunction::Role;

/// How far an argument is from a parameter: the steps that it widens, or many for a literal that narrows.
std::optional<int> distance(Binder& b, const Value& argument, ir::Type parameter) {
  constexpr int kNarrowing = 100;
  if (argument.is_null()) return 0;
  if (argument.is_event() || !fitted_constant(b, argument.id, parameter)) return std::nullopt;
  const int steps = static_cast<int>(parameter.scalar) - static_cast<int>(argument.type.scalar);
  return steps >= 0 ? steps : kNarrowing - steps;
}

std::optional<int> distance(Binder& b, const std::vector<Value>& arguments, const ir::HostFunction& function) {
  if (arguments.size() != function.parameters.size()) return std::nullopt;
  int total = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto steps = distance(b, arguments[i], function.parameters[i].type);
    if (!steps) return std::nullopt;
    total += *steps;
  }
  return total;
}

std::string list_overloads(const Binder& b, const std::vector<std::size_t>& overloads) {
  std::vector<std::string> signatures;
  for (const std::size_t position : overloads) {
    const HostOverload& overload = b.options.host.overloads[position];
    std::vector<std::string> types;
    types.reserve(overload.function.parameters.size());
    for (const ir::HostValue& parameter : overload.function.parameters) types.push_back(ir::to_string(parameter.type));
    signatures.push_back(fmt::format("{}({})", overload.name, join(types, ", ")));
  }
  return join(signatures, " and ");
}

std::size_t choose_overload(const Invocation& call, const std::vector<std::size_t>& overloads,
                            const std::vector<Value>& arguments) {
  std::map<int, std::vector<std::size_t>> by_distance;
  for (const std::size_t position : overloads) {
    const auto steps = distance(call.b, arguments, call.b.options.host.overloads[position].function);
    if (steps) by_distance[*steps].push_back(position);
  }
  if (by_distance.empty()) {
    std::vector<std::string> types;
    types.reserve(arguments.size());
    for (const Value& argument : arguments)
      types.push_back(argument.kind == Value::Kind::plain ? ir::to_string(argument.type) : describe(argument));
    refuse(call.name.where, fmt::format("'{}' does not take ({})", call.name.text, join(types, ", ")),
           "the header has " + list_overloads(call.b, overloads));
  }
  const std::vector<std::size_t>& best = by_distance.begin()->second;
  if (best.size() > 1) {
    refuse(call.name.where, fmt::format("this call of '{}' is ambiguous", call.name.text),
           list_overloads(call.b, best) + " fit alike; cast an argument");
  }
  return best.front();
}

}  // namespace

std::vector<std::size_t> host_overloads(const Binder& b, const ast::Name& name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> abbreviated;
  const std::vector<HostOverload>& overloads = b.options.host.overloads;
  for (std::size_t i = 0; i < overloads.size(); ++i) {
    if (abbreviates(name.text, overloads[i].name)) (name.text == overloads[i].name ? exact : abbreviated).push_back(i);
  }
  return exact.empty() ? abbreviated : exact;
}

bool has_role(const Binder& b, const std::vector<std::size_t>& overloads, Role role) {
  return !overloads.empty() && b.options.host.overloads[overloads.front()].function.role == role;
}

HostInvocation resolve_host_call(const Invocation& call, const std::vector<std::size_t>& overloads) {
  Binder& b = call.b;
  const std::vector<Value> arguments = bind_all(b, call.scope, call.arguments);
  HostInvocation result{choose_overload(call, overloads, arguments)};
  const ir::HostFunction& function = b.options.host.overloads[result.overload].function;
  const auto [entry, is_new] = b.catalog.host_functions.try_emplace(result.overload);
  if (is_new) entry->second = b.graph.host_functions.add(function);
  result.function = entry->second;
  b.depend_on(list_overloads(b, {result.overload}));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    result.arguments.push_back(
        as_type(b, arguments[i], function.parameters[i].type, call.arguments[i].where, call.role()));
  }
  return result;
}

std::optional<Value> bind_host_call(const Invocation& call) {
  Binder& b = call.b;
  const std::vector<std::size_t> overloads = host_overloads(b, call.name);
  if (overloads.empty()) {
    for (const HostRefusal& refusal : b.options.host.refusals) {
      if (!abbreviates(call.name.text, refusal.name)) continue;
      refuse(call.name.where, fmt::format("'{}' cannot be used in a query: {}", refusal.name, refusal.reason),
             "wrap it in C++ that uses numbers, strings and plain structs");
    }
    return std::nullopt;
  }
  const HostInvocation chosen = resolve_host_call(call, overloads);
  const ir::HostFunction& function = b.options.host.overloads[chosen.overload].function;
  if (function.role == Role::source) {
    refuse(call.name.where, fmt::format("'{}' is a source of events", call.name.text),
           fmt::format("write: insert into Name select {}(...)", call.name.text));
  }
  if (function.role == Role::aggregate)
    refuse(call.name.where, fmt::format("the aggregate '{}' is not allowed here", call.name.text),
           "call it without its namespace, in 'select', 'having' or 'order by'");
  return plain(b, b.add(ir::HostCall{chosen.function, chosen.arguments},
                        function.result ? function.result->type : ir::kBoolean));
}

}  // namespace eplc::frontend
