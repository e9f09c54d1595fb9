#include "placement/load/costs.h"

#include <algorithm>

#include "placement/load/causes.h"
#include "placement/model/requirements.h"

namespace eplc::placement {

bool bears_costs(const ir::Graph& graph, const System& system, const ir::Sources& sources) {
  return std::ranges::none_of(
      system.costs, [&](const Named<double>& cost) { return find_operators(graph, sources, cost.name).empty(); });
}

void state_costs(ir::Estimates& estimates, const ir::Graph& graph, const System& system, const ir::Sources& sources) {
  for (const Named<double>& cost : system.costs) {
    const std::vector<ir::NodeId> operators = find_operators(graph, sources, cost.name);
    if (operators.empty()) continue;
    const auto works = std::ranges::find_if(operators, [&](ir::NodeId id) {
      return !ir::is_one_of<ir::Stream, ir::Open, ir::Enter, ir::Start>(graph[id].op);
    });
    const ir::NodeId first = works != operators.end() ? *works : operators.front();
    for (Estimated& each : estimates) {
      for (const ir::NodeId id : operators) each[id].work = {};
      for (const ir::NodeId input : graph[first].inputs) each[first].busy += cost.value * each[input].inserts;
    }
  }
}

}  // namespace eplc::placement
