#include "placement/model/limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "placement/model/memory.h"
#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

using Kind = Objection::Kind;

const char* lacking(const ir::Needs& needs, const ir::Needs& offers) {
  if (needs.regexp && !offers.regexp) return "regular expressions";
  if (needs.operating_system && !offers.operating_system) return "an operating system";
  if (needs.heap && !offers.heap) return "a heap";
  return needs.exceptions && !offers.exceptions ? "exceptions" : nullptr;
}

bool passes_long(const ir::HostFunction& function) {
  const auto is_long = [](const ir::HostValue& value) {
    return value.spelling == "long" || value.spelling == "unsigned long";
  };
  return std::ranges::any_of(function.parameters, is_long) || (function.result && is_long(*function.result));
}

std::optional<Objection> check_operator(const Problem& problem, ir::NodeId id, const SystemNode& node) {
  const auto object = [&](Kind kind, const std::string& why) {
    return Objection{kind, fmt::format("{}: {} {}", node.name, problem.describe(id), why)};
  };
  if (const char* lack = lacking(problem.effects[id].needs, node.profile.offers)) {
    return object(Kind::capability, fmt::format("needs {}", lack));
  }
  for (const ir::HostFunction* function : host_functions_of(problem.graph, problem.graph[id].op)) {
    if (!function->target && is_microcontroller(node.profile) && passes_long(*function)) {
      return object(Kind::capability,
                    fmt::format("calls '{}', whose 'long' has 32 bits there; use std::int64_t", function->name));
    }
    if (!function->target || *function->target == to_string(node.profile.target)) continue;
    return object(Kind::capability,
                  fmt::format("calls '{}', which is pinned to the {} target", function->name, *function->target));
  }
  const std::string& unbounded = problem.bounds.rooms[id].unbounded;
  if (unbounded.empty() || !is_microcontroller(node.profile)) return std::nullopt;
  return object(Kind::unbounded_state, unbounded);
}

Objection too_little_ram(const SystemNode& node, std::uint64_t bytes, std::string_view who) {
  const auto needed = static_cast<double>(bytes);
  const auto present = static_cast<double>(node.ram_bytes);
  return {Kind::ram,
          fmt::format("{}: {}needs {} of RAM, has {}", node.name, who, show(needed, Dimension::size),
                      show(present, Dimension::size)),
          needed / present};
}

std::optional<Objection> check_received(const Problem& problem, const Placement& placement) {
  std::optional<Objection> objection;
  problem.for_each_channel(placement, [&](const Wire& wire, DeviceId link) {
    const SystemNode& receiver = problem.system[problem.system.next(link)];
    if (!is_microcontroller(receiver.profile) || problem.bounds.rooms[wire.producer].step) return;
    objection = {Kind::unbounded_state, fmt::format("{}: what {} sends it at once has no bound; declare 'rows' and "
                                                    "'length' for that statement under 'capacities'",
                                                    receiver.name, problem.describe(wire.producer))};
  });
  return objection;
}

std::optional<Objection> check_load(const SystemNode& node, const Price& price) {
  if (price.cpu_load > 1) {
    return Objection{Kind::load, fmt::format("{}: needs {:.0f}% of its processor", node.name, price.cpu_load * 100),
                     price.cpu_load};
  }
  if (!node.uplink || price.bytes_per_s <= node.uplink->transport.bytes_per_s) return std::nullopt;
  const double bandwidth = node.uplink->transport.bytes_per_s;
  return Objection{Kind::load,
                   fmt::format("{}: sends {}, and its link carries {}", node.name,
                               show(price.bytes_per_s, Dimension::bandwidth), show(bandwidth, Dimension::bandwidth)),
                   price.bytes_per_s / bandwidth};
}

std::optional<Objection> check_battery(const SystemNode& node, const Price& price) {
  if (!node.min_life_s) return std::nullopt;
  const double life_s = node.battery_mj.value() / price.power_mw();
  if (life_s >= *node.min_life_s) return std::nullopt;
  return Objection{Kind::battery_life,
                   fmt::format("{}: its battery lasts {}, and must last {}", node.name,
                               show(life_s, Dimension::duration), show(*node.min_life_s, Dimension::duration)),
                   *node.min_life_s / life_s};
}

}  // namespace

std::vector<Objection> objections_to(const Problem& problem, UnitId unit, DeviceId device) {
  const SystemNode& node = problem.system[device];
  const std::vector<ir::NodeId>& nodes = problem.units[unit].nodes;
  std::vector<Objection> all;
  for (const ir::NodeId id : nodes) {
    if (auto objection = check_operator(problem, id, node)) all.push_back(std::move(*objection));
  }
  if (const std::uint64_t bytes = ram_of(problem, unit, device); all.empty() && bytes > node.ram_bytes) {
    all.push_back(too_little_ram(node, bytes, problem.describe(nodes.front()) + " "));
  }
  return all;
}

Limits::Limits(const Problem& problem) : problem_(problem), cuts_(problem), alone_(problem.units.size()) {
  for (UnitId unit = 0; unit < alone_.size(); ++unit) {
    alone_[unit].resize(problem.system.size());
    for (DeviceId device = problem.reach[unit].first; device <= problem.reach[unit].last; ++device) {
      if (const auto all = objections_to(problem, unit, device); !all.empty()) alone_[unit][device] = all.front();
    }
  }
}

std::optional<Objection> Limits::check(const Placement& placement) const {
  for (UnitId unit = 0; unit < placement.size(); ++unit) {
    if (const auto& objection = check(unit, placement[unit])) return objection;
  }
  const std::vector<int> feeds = problem_.feeds(placement);
  for (DeviceId device = 0; device < feeds.size(); ++device) {
    const SystemNode& node = problem_.system[device];
    if (feeds[device] <= 1 || !is_microcontroller(node.profile)) continue;
    return Objection{Kind::capability,
                     node.name + ": a microcontroller cannot merge a link with another link or with its own sources"};
  }
  if (auto objection = check_received(problem_, placement)) return objection;
  if (auto objection = cuts_.check(placement)) return objection;
  return check_ram(placement);
}

std::optional<Objection> Limits::check_ram(const Placement& placement) const {
  const std::vector<std::uint64_t> ram = ram_of(problem_, placement);
  for (DeviceId device = 0; device < ram.size(); ++device) {
    if (ram[device] <= problem_.system[device].ram_bytes) continue;
    Objection objection = too_little_ram(problem_.system[device], ram[device], "");
    for (UnitId unit = 0; unit < placement.size(); ++unit) {
      if (placement[unit] == device) objection.moves.push_back({unit, device});
    }
    std::ranges::sort(objection.moves, std::greater{},
                      [&](const Move& move) { return std::pair(ram_of(problem_, move.unit, device), move.unit); });
    return objection;
  }
  return std::nullopt;
}

std::optional<Objection> Limits::check(const Batching& batching, const std::vector<Price>& prices) const {
  for (const auto& [sink, limit_s] : problem_.deployment.max_latency_s) {
    const double latency_s = static_cast<double>(batching.latency_ms[problem_.deployment.homes.at(sink)]) / 1000;
    if (latency_s <= limit_s + 0.0005) continue;
    return Objection{Kind::latency,
                     fmt::format("{} takes {} to arrive, and may take {}", problem_.describe(sink),
                                 show(latency_s, Dimension::duration), show(limit_s, Dimension::duration)),
                     latency_s / limit_s};
  }
  for (const auto check_one : {check_load, check_battery}) {
    for (DeviceId device = 0; device < prices.size(); ++device) {
      if (auto objection = check_one(problem_.system[device], prices[device])) return objection;
    }
  }
  return std::nullopt;
}

}  // namespace eplc::placement
