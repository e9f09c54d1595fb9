#include "placement/load/outfit.h"

#include <algorithm>

namespace eplc::placement {
namespace {

/// Of the rows that its parent has left it.
double own_keep(const Variant& variant, std::uint32_t drop) {
  const std::optional<std::uint32_t> parent = variant.deployment.drops.all[drop].parent;
  const double left = parent ? variant.keeps[*parent] : 1;
  return left > 0 ? std::min(variant.keeps[drop] / left, 1.0) : 1;
}

}  // namespace

void outfit_for_load(Plan& plan, const Variant& variant, const Candidate& candidate) {
  const System& system = variant.deployment.system;
  if (variant.keeps.empty() && system.costs.empty() && std::ranges::none_of(system.links, &SystemLink::balance)) return;
  LoadModel model = load_model_of(*candidate.scheme, candidate.placement, variant.whole->estimates);
  for (Device& device : plan.devices) {
    for (ir::Node& node : device.graph.nodes) {
      auto* shed = std::get_if<ir::Shed>(&node.op);
      if (shed == nullptr) continue;
      shed->keep = own_keep(variant, shed->number);
      LoadModel::Drop& drop = model.drops[shed->number];
      if (!runs_program(system[drop.node])) drop.least = drop.most = variant.keeps[shed->number];
    }
  }
  plan.load_model = model.text();
}

}  // namespace eplc::placement
