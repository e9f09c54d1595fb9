#include "codegen/device.h"

#include <algorithm>

#include "ir/analysis.h"

namespace eplc::codegen {
namespace {

bool merges(const placement::Plan& plan, std::size_t device) {
  const auto links = std::ranges::count_if(
      plan.links, [&](const placement::Link& link) { return link.to == device && !link.channels.empty(); });
  return links + (has_sources(plan.devices[device].graph) ? 1 : 0) > 1;
}

bool leads_to_merge(const placement::Plan& plan, const placement::Link& link) {
  return merges(plan, link.to) || std::ranges::any_of(plan.links, [&](const placement::Link& next) {
           return next.from == link.to && !next.channels.empty() && leads_to_merge(plan, next);
         });
}

LinkEnd end_of(const placement::Plan& plan, std::uint32_t number, const placement::Device& peer) {
  const placement::Link& link = plan.links[number];
  return {peer.name,
          number,
          static_cast<std::uint32_t>(link.channels.size()),
          link.payload_bytes,
          link.batch_ms,
          link.progress,
          leads_to_merge(plan, link),
          link.coding};
}

}  // namespace

Links links_of(const placement::Plan& plan, std::size_t device) {
  Links links{plan.id};
  for (std::uint32_t number = 0; number < plan.links.size(); ++number) {
    const placement::Link& link = plan.links[number];
    if (link.channels.empty()) continue;
    if (link.to == device) links.in.push_back(end_of(plan, number, plan.devices[link.from]));
    if (link.from == device) links.out = end_of(plan, number, plan.devices[link.to]);
  }
  return links;
}

Fragment print_device(const placement::Plan& plan, std::size_t device, const ir::Sources& sources) {
  return print_fragment(
      plan.devices[device].graph, sources,
      {plan.devices[device].symbol, links_of(plan, device), is_microcontroller(plan.devices[device].profile)});
}

}  // namespace eplc::codegen
