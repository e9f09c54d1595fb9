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

Planned::Planned(const std::string& query, const std::string& system, bool optimize, const Lock* lock) {
  ir::Diagnostics diagnostics;
  const auto graph = frontend::build_graph(sources, {sources.add("q.epl", query)}, {}, diagnostics);
  if (!graph) throw std::runtime_error(render(diagnostics.all().at(0), sources));
  prepare(optimize ? optimizer::optimize(*graph) : *graph, system, lock, {});
}

Planned::Planned(const ir::Graph& graph, const std::string& system, Budget budget) {
  sources.add("q.epl", "");
  prepare(graph, system, nullptr, budget);
}

void Planned::prepare(const ir::Graph& graph, const std::string& system, const Lock* lock, Budget budget) {
  brief.rewritings.push_back({"only", graph});
  brief.workload_of = [this](const Deployment& deployment) {
    return Workload{optimizer::estimate(deployment.graph, deployment.declarations),
                    optimizer::bound(deployment.graph, deployment.declarations, sources)};
  };
  ir::Diagnostics diagnostics;
  if (const auto read = read_system(sources.add("s.json", system), sources, diagnostics)) {
    study = Study::make(brief, *read, lock, diagnostics, budget);
  }
  for (const ir::Diagnostic& diagnostic : diagnostics.all()) errors += render(diagnostic, sources);
}

Choice Planned::choose(const PlanRequest& request) const {
  if (!study) throw std::runtime_error(errors);
  auto outcome = make_plan(*study, request);
  if (const auto* failed = std::get_if<Infeasible>(&outcome)) throw std::runtime_error(failed->explanation);
  return std::get<Choice>(std::move(outcome));
}

std::string Planned::failure() const {
  if (!study) throw std::runtime_error(errors);
  const auto outcome = make_plan(*study, {});
  return std::holds_alternative<Infeasible>(outcome) ? std::get<Infeasible>(outcome).explanation : "";
}

const ir::Room& Planned::room(std::string_view kind, int nth) const {
  if (!study) throw std::runtime_error(errors);
  const Problem& problem = *study->variants.front().problem;
  for (const ir::NodeId id : problem.graph.nodes.ids()) {
    if (ir::kind_name(problem.graph[id].op) == kind && nth-- == 0) return problem.bounds.rooms[id];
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
