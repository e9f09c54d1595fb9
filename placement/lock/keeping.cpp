#include "placement/lock/keeping.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/walk.h"
#include "placement/lock/moving.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

std::string lasting_name(const System& system, LinkId id) {
  const SystemLink& link = system.links[id];
  const auto twins = std::count_if(system.links.begin(), system.links.begin() + id, [&](const SystemLink& other) {
    return other.from == link.from && other.to == link.to && other.type == link.type;
  });
  return fmt::format("{} -> {} ({}{})", system[link.from].name, system[link.to].name, to_string(link.type),
                     twins > 0 ? fmt::format(" {}", twins + 1) : "");
}

/// Without sources and outputs, which the system file places.
ir::Table<ir::StatementId, std::vector<NodeId>> movable_operators(const ir::Graph& graph) {
  ir::Table<ir::StatementId, std::vector<NodeId>> operators(graph.statements.size());
  for (const NodeId id : graph.nodes.ids()) {
    if (!ir::is_one_of<ir::Source, ir::Sink>(graph[id].op)) operators[graph[id].statement].push_back(id);
  }
  return operators;
}

/// An edit elsewhere can make the optimizer add or drop an operator, so they are matched by kind, in order.
void pin_statement(Problem& problem, const std::vector<NodeId>& operators, std::vector<Lock::Operator> locked) {
  for (const NodeId id : operators) {
    const auto same = std::ranges::find(locked, ir::kind_name(problem.graph[id].op), &Lock::Operator::kind);
    if (same == locked.end()) continue;
    const auto node = std::ranges::find(problem.system.nodes, same->node, &SystemNode::name);
    if (node != problem.system.nodes.end()) {
      problem.requirements.pins.emplace(id, Pin{static_cast<DeviceId>(node - problem.system.nodes.begin())});
    }
    locked.erase(same);
  }
}

void pin_statements(const Lock& lock, Problem& problem) {
  std::multimap<std::uint64_t, const Lock::Statement*> locked;
  for (const Lock::Statement& statement : lock.statements) locked.emplace(statement.fingerprint, &statement);
  const auto operators = movable_operators(problem.graph);
  for (const ir::StatementId id : operators.ids()) {
    const auto [same, end] = locked.equal_range(problem.graph.statements[id].fingerprint);
    if (same == end) continue;
    pin_statement(problem, operators[id], same->second->operators);
    locked.erase(same);
  }
}

}  // namespace

std::vector<std::string> statement_names(const ir::Graph& graph, const ir::Sources& sources) {
  std::vector<std::string> names;
  for (const ir::Statement& statement : graph.statements) names.push_back(statement.name);
  for (const ir::Node& node : graph.nodes) {
    std::string& name = names[ir::index(node.statement)];
    if (const auto* sink = std::get_if<ir::Sink>(&node.op); sink != nullptr && name.empty()) name = sink->name;
  }
  for (const ir::StatementId id : graph.statements.ids()) {
    if (names[ir::index(id)].empty()) names[ir::index(id)] = sources.cite(graph.statements[id].where);
  }
  return names;
}

Lock lock_of(const Candidate& chosen, const Plan& plan) {
  const Scheme& scheme = *chosen.scheme;
  const Problem& problem = scheme.space.problem;
  const System& system = problem.system;
  Lock lock;
  const auto operators = movable_operators(problem.graph);
  const std::vector<std::string> names = statement_names(problem.graph, problem.sources);
  for (const ir::StatementId id : operators.ids()) {
    if (operators[id].empty()) continue;
    Lock::Statement& statement =
        lock.statements.emplace_back(Lock::Statement{names[ir::index(id)], problem.graph.statements[id].fingerprint});
    for (const NodeId op : operators[id]) {
      statement.operators.push_back(
          {std::string(ir::kind_name(problem.graph[op].op)), system[chosen.placement[problem.unit_of[op]]].name});
    }
  }
  for (LinkId id = 0; id < system.links.size(); ++id) {
    if (!scheme.space.routing.needed[id] && plan.links[id].channels.empty()) continue;
    const Cadence& cadence = scheme.schedule.links[id];
    lock.links[lasting_name(system, id)] = {cadence.batch_ms,
                                            cadence.urgent_below_ms,
                                            scheme.codecs[id],
                                            plan.links[id].id,
                                            system[system.links[id].from].name,
                                            system[system.links[id].to].name};
    for (const Output& output : problem.outputs) {
      if (scheme.space.routing.tracks[problem.unit_of[output.sink]].links[id])
        lock.routes[output.name].push_back(lasting_name(system, id));
    }
  }
  return lock;
}

Settled keep(const Lock& lock, Problem& problem) {
  pin_statements(lock, problem);
  if (lock.move) apply_move(*lock.move, problem);
  problem.requirements.closed = lock.closed;
  Settled settled;
  for (LinkId id = 0; id < problem.system.links.size(); ++id) {
    const auto link = lock.links.find(lasting_name(problem.system, id));
    if (link == lock.links.end()) continue;
    if (!link->second.is_open) {
      settled.cadences[id] = {link->second.batch_ms, link->second.urgent_below_ms};
      settled.codecs[id] = link->second.codec;
    }
    for (const auto& [output, links] : lock.routes) {
      if (std::ranges::count(links, link->first) > 0) settled.routes[output].set(id);
    }
  }
  return settled;
}

}  // namespace eplc::placement
