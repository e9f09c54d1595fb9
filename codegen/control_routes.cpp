#include "codegen/control_routes.h"

#include <algorithm>

#include "codegen/control_lines.h"

namespace eplc::codegen {
namespace {

struct WayBack {
  ControlLine line;
  /// Two ways may lead to one of them.
  std::set<std::size_t> readers;
};

using WaysBack = std::map<ir::VariableId, WayBack>;

/// Firmware and apps have little room for a reply, and know their senders only by number.
bool has_small_port(const placement::Device& device) {
  return is_microcontroller(device.profile) || device.profile.target == placement::Target::phone;
}

WaysBack own_ways(const placement::Device& device, std::size_t number) {
  WaysBack ways;
  for (const ir::VariableId id : settable_variables(device.graph)) {
    ways[id] = {{device.name}, {number}};
    if (device.graph.fixed) ways[id].line.longest_text = device.graph.fixed->bytes;
  }
  return ways;
}

void extend_way(WayBack& way, const WayBack& behind, const placement::Device& sender, bool can_name_sender) {
  ControlLine& line = way.line;
  if (way.readers.empty()) {
    line.node = behind.line.node;
    line.hops = behind.line.hops + 1;
  }
  way.readers.insert(behind.readers.begin(), behind.readers.end());
  line.is_narrow |= behind.line.is_narrow || has_small_port(sender);
  line.longest_text = std::min(line.longest_text, behind.line.longest_text);
  if (!can_name_sender) return;
  line.classes.insert(line.classes.end(), behind.line.classes.begin(), behind.line.classes.end());
  if (sender.count > 1) line.classes.push_back(sender.name);
}

}  // namespace

std::map<ir::VariableId, ControlLine> control_routes(const placement::Plan& plan, std::size_t device) {
  std::vector<WaysBack> all;
  for (std::size_t at = 0; at <= device; ++at) {
    WaysBack ways = own_ways(plan.devices[at], at);
    std::size_t position = 0;
    for (const placement::Link& link : plan.links) {
      if (link.to != at || link.channels.empty()) continue;
      for (const auto& [id, behind] : all[link.from]) {
        extend_way(ways[id], behind, plan.devices[link.from], at == device || !has_small_port(plan.devices[at]));
        ways[id].line.links.push_back(position);
      }
      ++position;
    }
    all.push_back(std::move(ways));
  }
  std::map<ir::VariableId, ControlLine> lines;
  for (auto& [id, way] : all.back()) {
    for (const std::size_t reader : way.readers) way.line.devices += plan.devices[reader].count;
    lines[id] = std::move(way.line);
  }
  return lines;
}

}  // namespace eplc::codegen
