#include "ir/analysis.h"

#include <algorithm>
#include <array>

#include "ir/walk.h"

namespace eplc::ir {
namespace {

void add(Needs& needs, const Needs& more) {
  needs.heap |= more.heap;
  needs.exceptions |= more.exceptions;
  needs.operating_system |= more.operating_system;
  needs.regexp |= more.regexp;
}

/// An integer may not fit an unsigned type, or one whose width depends on the processor.
bool may_not_fit(const HostValue& parameter) {
  static constexpr std::array kExact{"char",   "signed char", "short",   "int",    "long long",
                                     "int8_t", "int16_t",     "int32_t", "int64_t"};
  const std::string_view name = std::string_view(parameter.spelling).substr(parameter.spelling.rfind(':') + 1);
  return is_integer(parameter.type) && std::ranges::find(kExact, name) == kExact.end();
}

void add(Effects& effects, const HostFunction& function) {
  const bool returns_view = function.result ? is_view(function.result->type) : function.op && function.needs.heap;
  const bool takes_view = std::ranges::any_of(function.parameters, [](const HostValue& p) { return is_view(p.type); });
  effects.impure |= !function.pure && function.role != HostFunction::Role::aggregate;
  effects.uses_scratch |= returns_view || takes_view;
  effects.can_fail |=
      returns_view || takes_view || function.needs.exceptions || std::ranges::any_of(function.parameters, may_not_fit);
  effects.can_fail |= function.op.has_value();
  add(effects.needs, function.needs);
}

void add(Effects& effects, const Graph& graph, const AggregateCall& call) {
  if (call.host) add(effects, graph.host_functions[*call.host]);
  if (call.function == AggregateFunction::collect) effects.uses_scratch = effects.can_fail = true;
}

void add(Effects& effects, const Graph& graph, const Call& call, Type result) {
  std::vector<Type> types;
  types.reserve(call.arguments.size());
  for (const ExprId argument : call.arguments) types.push_back(graph[argument].type);
  const FunctionInfo function = info(call.function, types, result);
  effects.can_fail |= function.can_fail || function.uses_scratch;
  effects.uses_scratch |= function.uses_scratch;
  effects.transcendental |= function.transcendental;
  add(effects.needs, function.needs);
}

void add(Effects& effects, const Graph& graph, const Expr& expr) {
  std::visit(
      Overloaded{[](const Literal&) {}, [](const ColumnRef&) {}, [](const Let&) {},
                 [&](const VariableRef& read) { effects.variables.insert(read.variable); },
                 [&](const Turn&) { effects.reads_clock = true; }, [&](const Now&) { effects.reads_clock = true; },
                 [&](const Call& call) { add(effects, graph, call, expr.type); },
                 [&](const HostCall& call) { add(effects, graph.host_functions[call.function]); },
                 [&](const Fold& fold) {
                   add(effects, graph, fold.call);
                   // The fold's own state is gone by the time that its result is used.
                   if (is_view(expr.type)) effects.uses_scratch = effects.can_fail = true;
                   if (const auto* rows = std::get_if<WindowRows>(&fold.over)) effects.nodes.insert(rows->window);
                 },
                 [&](const GroupValue& value) {
                   if (expr.type.list) effects.uses_scratch = effects.can_fail = true;
                   effects.nodes.insert(value.aggregate);
                 }},
      expr.kind);
}

bool has_timers(const Retention& retention) {
  return std::visit(
      Overloaded{[](const KeepLast&) { return false; }, [](const KeepUnique&) { return false; },
                 [](const KeepBest&) { return false; }, [](const KeepFirst&) { return false; },
                 [](const KeepWhile&) { return false; }, [](const KeepUntil&) { return true; },
                 [](const KeepUntilQuiet&) { return true; }, [](const KeepRecent& keep) { return !keep.timestamp; },
                 [](const KeepBatch& keep) { return keep.period && !keep.timestamp; }},
      retention);
}

bool has_timers(const Term& term) {
  if (const auto* guard = std::get_if<term::Guard>(&term.kind)) return guard->within.has_value();
  return std::holds_alternative<term::Interval>(term.kind) || std::holds_alternative<term::At>(term.kind);
}

}  // namespace

Consumers consumers_of(const Graph& graph) {
  Consumers consumers(graph.nodes.size());
  for (const NodeId id : graph.nodes.ids()) {
    for (const NodeId input : graph[id].inputs) {
      if (consumers[input].empty() || consumers[input].back() != id) consumers[input].push_back(id);
    }
  }
  return consumers;
}

bool has_sources(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) { return std::holds_alternative<Source>(node.op); });
}

const HostFunction& function_of(const Graph& graph, const Apply& apply) {
  return graph.host_functions[std::get<HostCall>(graph[apply.call].kind).function];
}

bool reads_turn(const Graph& graph) {
  const auto is_turn = [&](ExprId id) { return std::holds_alternative<Turn>(graph[id].kind); };
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return std::ranges::any_of(subexpressions(graph, exprs_of(node.op)), is_turn);
  });
}

Effects effects_of(const Graph& graph, const std::vector<ExprId>& roots) {
  Effects effects;
  for (const ExprId id : subexpressions(graph, roots)) add(effects, graph, graph[id]);
  return effects;
}

Effects effects_of(const Graph& graph, const Op& op) {
  Effects effects = effects_of(graph, exprs_of(op));
  if (const auto* aggregate = std::get_if<Aggregate>(&op)) {
    for (const Aggregate::Result& result : aggregate->results) add(effects, graph, result.call);
  } else if (const auto* window = std::get_if<Window>(&op)) {
    for (const Retention& keep : window->retention) {
      const auto* judged = std::get_if<KeepWhile>(&keep);
      for (std::size_t i = 0; judged != nullptr && i < judged->tallies.size(); ++i)
        add(effects, graph, judged->tallies[i].call);
    }
    for (const Peek& peek : window->peeks) effects.uses_scratch |= peek.kind == Peek::Kind::prev_window;
  } else if (const auto* join = std::get_if<Join>(&op)) {
    for (const Join::Side& side : join->sides) {
      if (side.table) effects.nodes.insert(*side.table);
    }
  } else if (const auto* modify = std::get_if<Modify>(&op)) {
    effects.nodes.insert(modify->window);
  } else if (const auto* set = std::get_if<SetVariables>(&op)) {
    for (const auto& [variable, value] : set->assignments) effects.variables.insert(variable);
  } else if (const auto* pace = std::get_if<Pace>(&op); pace != nullptr && pace->when) {
    for (const auto& [variable, value] : pace->when->then) effects.variables.insert(variable);
  }
  return effects;
}

bool has_timers(const Op& op) {
  const auto timed = [](const auto& part) { return has_timers(part); };
  if (const auto* window = std::get_if<Window>(&op)) return std::ranges::any_of(window->retention, timed);
  if (const auto* pattern = std::get_if<Pattern>(&op)) return std::ranges::any_of(pattern->terms, timed);
  if (const auto* match = std::get_if<Match>(&op)) return match->interval.has_value();
  if (const auto* pace = std::get_if<Pace>(&op)) return pace->period || pace->at || pace->when;
  return std::holds_alternative<Combine>(op);
}

bool merges_inputs(const Node& node) { return node.inputs.size() > 1 && !std::holds_alternative<Combine>(node.op); }

bool is_table(const Node& node) { return node.inputs.empty() && std::holds_alternative<Window>(node.op); }

bool fits_ring(const Node& node) {
  const auto* window = std::get_if<Window>(&node.op);
  if (window == nullptr || is_table(node)) return false;
  if (window->retention.size() != 1 || !window->group_by.empty() || !window->peeks.empty()) return false;
  const auto* recent = std::get_if<KeepRecent>(&window->retention.front());
  return std::holds_alternative<KeepLast>(window->retention.front()) || (recent != nullptr && !recent->timestamp);
}

std::optional<NodeId> slide_of(const Graph& graph, NodeId window) {
  if (!std::holds_alternative<Window>(graph[window].op) || !has_timers(graph[window].op)) return std::nullopt;
  const Consumers consumers = consumers_of(graph);
  if (consumers[window].size() != 1) return std::nullopt;
  const auto* pace = std::get_if<Pace>(&graph[consumers[window].front()].op);
  return pace != nullptr && pace->slides ? std::optional(consumers[window].front()) : std::nullopt;
}

Table<NodeId, bool> modified_windows(const Graph& graph) {
  Table<NodeId, bool> modified(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    const auto* modify = std::get_if<Modify>(&node.op);
    if (modify == nullptr) continue;
    for (const Modify::Clause& clause : modify->clauses) {
      for (const Modify::Action& action : clause.actions) {
        if (action.kind != Modify::Action::Kind::emit) modified[modify->window] = true;
      }
    }
  }
  return modified;
}

Table<NodeId, bool> order_matters(const Graph& graph) {
  std::vector<NodeId> pending;
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph[id];
    const Effects effects = effects_of(graph, node.op);
    pending.insert(pending.end(), effects.nodes.begin(), effects.nodes.end());
    if (const auto* send = std::get_if<Send>(&node.op); send != nullptr && send->ordered) pending.push_back(id);
    if (merges_inputs(node) || node.context || std::holds_alternative<Open>(node.op) || effects.impure ||
        !effects.nodes.empty() || !effects.variables.empty()) {
      pending.push_back(id);
    }
  }
  Table<NodeId, bool> matters(graph.nodes.size());
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (matters[id]) continue;
    matters[id] = true;
    pending.insert(pending.end(), graph[id].inputs.begin(), graph[id].inputs.end());
  }
  return matters;
}

bool gathers_changes(const Graph& graph, NodeId id) {
  const auto* stream = std::get_if<Stream>(&graph[id].op);
  if (stream == nullptr || stream->lane != Stream::Lane::window_changes) return false;
  NodeId from = id;
  while (!std::holds_alternative<Window>(graph[from].op) && !graph[from].inputs.empty())
    from = graph[from].inputs.front();
  return std::ranges::count_if(graph.nodes, [&](const Node& node) {
           const auto* modify = std::get_if<Modify>(&node.op);
           return modify != nullptr && modify->window == from;
         }) > 1;
}

Table<NodeId, bool> queued_streams(const Graph& graph) {
  const Table<NodeId, bool> matters = order_matters(graph);
  const Consumers consumers = consumers_of(graph);
  Table<NodeId, bool> queued(graph.nodes.size());
  for (const NodeId id : graph.nodes.ids()) {
    if (!std::holds_alternative<Stream>(graph[id].op)) continue;
    // An event from outside never waits: nothing else is under way when it arrives.
    const bool caused = std::ranges::any_of(
        graph[id].inputs, [&](NodeId input) { return !std::holds_alternative<Source>(graph[input].op); });
    queued[id] = caused && std::ranges::any_of(consumers[id], [&](NodeId reader) -> bool { return matters[reader]; });
    if (gathers_changes(graph, id)) queued[id] = true;
  }
  return queued;
}

std::optional<ContextId> output_context(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  return std::holds_alternative<Close>(node.op) ? graph.contexts[node.context.value()].parent : node.context;
}

}  // namespace eplc::ir
