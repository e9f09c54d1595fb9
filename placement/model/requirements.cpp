#include "placement/model/requirements.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ir/walk.h"
#include "placement/model/problem.h"
#include "placement/model/secrets.h"
#include "placement/system/record.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

bool encloses(ir::Span outer, ir::Span inner) {
  return outer.file == inner.file && outer.begin <= inner.begin && inner.begin < outer.end;
}

/// The text of each statement, under each of its names.
std::multimap<std::string, ir::Span> statement_spans(const ir::Graph& graph, const ir::Sources& sources) {
  std::multimap<std::string, ir::Span> spans;
  for (const ir::Statement& statement : graph.statements) {
    spans.emplace(sources.cite(statement.where), statement.where);
    if (!statement.name.empty()) spans.emplace(statement.name, statement.where);
  }
  for (const ir::Node& node : graph.nodes) {
    if (const auto* sink = std::get_if<ir::Sink>(&node.op))
      spans.emplace(sink->name, graph.statements[node.statement].where);
  }
  return spans;
}

/// By their text and not by `Node::statement`, since a rewrite can move a condition into another statement.
std::vector<NodeId> written_at(const ir::Graph& graph, const ir::Sources& sources, const std::string& place) {
  const auto spans = statement_spans(graph, sources);
  const auto named = spans.equal_range(place);
  std::vector<NodeId> found = graph.nodes.ids();
  std::erase_if(found, [&](NodeId id) {
    if (named.first == named.second) return sources.cite(graph[id].where) != place;
    return std::none_of(named.first, named.second,
                        [&](const auto& span) { return encloses(span.second, graph[id].where); });
  });
  return found;
}

std::vector<NodeId> of_kind(const ir::Graph& graph, std::vector<NodeId> ids, std::string_view kind) {
  std::erase_if(ids, [&](NodeId id) { return ir::kind_name(graph[id].op) != kind; });
  return ids;
}

}  // namespace

std::vector<NodeId> find_operators(const ir::Graph& graph, const ir::Sources& sources, std::string_view name) {
  std::vector<NodeId> found = written_at(graph, sources, std::string(name));
  std::erase_if(found, [&](NodeId id) { return ir::is_one_of<ir::Source, ir::Sink, ir::Shed>(graph[id].op); });
  if (!found.empty()) return found;
  const std::size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) return of_kind(graph, graph.nodes.ids(), name);
  return of_kind(graph, written_at(graph, sources, std::string(name.substr(0, colon))), name.substr(colon + 1));
}

std::vector<std::string> operator_names(const ir::Graph& graph, const ir::Sources& sources) {
  std::set<std::string> names;
  for (const auto& [name, span] : statement_spans(graph, sources)) {
    for (const ir::Node& node : graph.nodes) {
      if (ir::is_one_of<ir::Source, ir::Sink>(node.op) || !encloses(span, node.where)) continue;
      names.insert({name, fmt::format("{}:{}", name, ir::kind_name(node.op))});
    }
  }
  return {names.begin(), names.end()};
}

void check_pins(const System& system, const ir::Graph& graph, const ir::Sources& sources,
                ir::Diagnostics& diagnostics) {
  const auto check = [&](const auto& entry) {
    if (!find_operators(graph, sources, entry.name).empty()) return;
    diagnostics.error(entry.where, fmt::format("the queries have no statement or operator '{}'", entry.name),
                      suggest(entry.name, operator_names(graph, sources)));
  };
  std::ranges::for_each(system.pins, check);
  std::ranges::for_each(system.costs, check);
}

Requirements requirements_of(const Problem& problem, ir::Diagnostics& diagnostics) {
  Requirements requirements;
  for (const Named<DeviceId>& pin : problem.system.pins) {
    for (const NodeId id : find_operators(problem.graph, problem.sources, pin.name)) {
      requirements.pins.emplace(id, Pin{pin.value, pin.name});
    }
  }
  for (const Named<Secret>& secret : problem.system.secrets) {
    if (auto confinement = confine(problem, secret, diagnostics))
      requirements.secrets.push_back(std::move(*confinement));
  }
  return requirements;
}

}  // namespace eplc::placement
