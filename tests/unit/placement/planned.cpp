#include "tests/unit/placement/planned.h"

#include <fmt/core.h>

#include <stdexcept>

#include "frontend/frontend.h"
#include "ir/walk.h"
#include "optimizer/bound.h"
#include "optimizer/estimate.h"
#include "optimizer/optimizer.h"
#include "placement/system/system_file.h"

namespace eplc::placement::test {

Planned::Planned(const std::string& query, const std::string& system, bool optimize) {
  ir::Diagnostics diagnostics;
  const auto graph = frontend::build_graph(sources, {sources.add("q.epl", query)}, {}, diagnostics);
  if (!graph) throw std::runtime_error(render(diagnostics.all().at(0), sources));
  prepare(optimize ? optimizer::optimize(*graph) : *graph, system);
}

Planned::Planned(const ir::Graph& graph, const std::string& system) {
  sources.add("q.epl", "");
  prepare(graph, system);
}

void Planned::prepare(const ir::Graph& graph, const std::string& system) {
  ir::Diagnostics diagnostics;
  if (const auto read = read_system(sources.add("s.json", system), sources, diagnostics)) {
    deployment = deploy(graph, *read, sources, diagnostics);
  }
  if (deployment) {
    estimates = optimizer::estimate(deployment->graph, deployment->declarations);
    bounds = optimizer::bound(deployment->graph, deployment->declarations, sources);
    if (auto made = make_problem(*deployment, estimates, bounds, sources, diagnostics)) problem.emplace(*made);
  }
  for (const ir::Diagnostic& diagnostic : diagnostics.all()) errors += render(diagnostic, sources);
}

Plan Planned::plan(Goal goal, bool all) const {
  if (!problem) throw std::runtime_error(errors);
  auto outcome = make_plan(*problem, {goal, all});
  if (const auto* failed = std::get_if<Infeasible>(&outcome)) throw std::runtime_error(failed->explanation);
  return std::get<Plan>(std::move(outcome));
}

std::string Planned::failure() const { return std::get<Infeasible>(make_plan(problem.value(), {})).explanation; }

const ir::Room& Planned::room(std::string_view kind, int nth) const {
  if (!deployment) throw std::runtime_error(errors);
  for (const ir::NodeId id : deployment->graph.nodes.ids()) {
    if (ir::kind_name(deployment->graph[id].op) == kind && nth-- == 0) return bounds.rooms[id];
  }
  throw std::runtime_error(fmt::format("no such {}", kind));
}

std::string watch_and_cloud(const std::string& source, const std::string& watch, const std::string& file) {
  return fmt::format(R"({{
    "nodes": {{ "watch": {{ "profile": "nrf52840", "battery": "130 mAh", {} }}, "cloud": {{ "profile": "server" }} }},
    "links": [ {{ "from": "watch", "to": "cloud", "type": "ble" }} ],
    "sources": {{ "*": {{ "at": "watch", "rate": "10 Hz", {} }} }},
    "outputs": {{ "*": {{ "to": "cloud", "max_latency": "60 s" }} }}, {} }})",
                     watch, source, file);
}

std::string device_of(const Plan& plan, std::string_view kind, int nth) {
  for (const Device& device : plan.devices) {
    for (const ir::Node& node : device.graph.nodes) {
      if (ir::kind_name(node.op) == kind && nth-- == 0) return device.name;
    }
  }
  return "nowhere";
}

}  // namespace eplc::placement::test
