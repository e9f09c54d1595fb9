#include "placement/model/lanes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "placement/model/combinations.h"
#include "placement/model/measures.h"

namespace eplc::placement {
namespace {

/// For each device, the links that lead towards a lane's end. Those that could be in time come first, and then the
/// cheap.
std::vector<std::vector<LinkId>> links_towards(const System& system, const Lane& lane) {
  std::vector<std::vector<LinkId>> options(system.size());
  std::vector<double> least_s(system.size(), INFINITY);
  std::vector<double> cost_from(system.size());
  std::vector<bool> steady(system.size());
  least_s[lane.to] = 0;
  steady[lane.to] = true;
  const auto seconds = [&](LinkId id) { return system.links[id].transport.delay_s + least_s[system.links[id].to]; };
  const auto cost = [&](LinkId id) { return burst_cost(system, system.links[id]) + cost_from[system.links[id].to]; };
  const auto is_steady = [&](LinkId id) { return !system.links[id].intermittent && steady[system.links[id].to]; };
  for (DeviceId device = lane.to; device-- > 0;) {
    std::vector<LinkId>& links = options[device];
    for (LinkId id = 0; id < system.links.size(); ++id) {
      if (system.links[id].from == device && std::isfinite(seconds(id))) links.push_back(id);
    }
    steady[device] = std::ranges::any_of(links, is_steady);
    if (lane.offline && steady[device]) std::erase_if(links, std::not_fn(is_steady));
    for (const LinkId id : links) least_s[device] = std::min(least_s[device], seconds(id));
    std::ranges::stable_sort(links, {},
                             [&](LinkId id) { return std::pair(seconds(id) * 1000 > lane.limit_ms, cost(id)); });
    if (!links.empty()) cost_from[device] = cost(links.front());
  }
  return options;
}

/// A device where a lane could go several ways.
struct Fork {
  std::size_t lane = 0;
  DeviceId device = 0;
  std::vector<LinkId> links;
};

/// What leads to no output goes along with the lane that goes farthest.
NextHops hops_of_dead_ends(const System& system, const std::vector<Lane>& lanes, const std::vector<NextHops>& routes) {
  NextHops hops(system.size());
  for (LinkId id = system.links.size(); id-- > 0;) hops[system.links[id].from] = id;
  for (DeviceId device = 0; device < system.size(); ++device) {
    DeviceId farthest = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      if (!routes[lane][device] || lanes[lane].to < farthest) continue;
      farthest = lanes[lane].to;
      hops[device] = routes[lane][device];
    }
  }
  return hops;
}

/// For each lane, the devices whose rows may take it.
std::vector<std::vector<bool>> devices_on(const Problem& problem, const Lanes& lanes) {
  const System& system = problem.system;
  std::vector<std::set<DeviceId>> origins(problem.units.size());
  for (const auto& [source, limits] : problem.deployment.declarations.sources) {
    origins[problem.unit_of[source]].insert(problem.deployment.homes.at(source));
  }
  std::vector<std::vector<bool>> devices(lanes.all.size() + 1, std::vector<bool>(system.size()));
  for (UnitId unit = 0; unit < origins.size(); ++unit) {
    for (const UnitId feeder : problem.feeders[unit])
      origins[unit].insert(origins[feeder].begin(), origins[feeder].end());
    for (const DeviceId origin : origins[unit]) devices[lanes.of_unit[unit]][origin] = true;
  }
  for (std::vector<bool>& reached : devices) {
    for (const SystemLink& link : system.links) reached[link.to] = reached[link.to] || reached[link.from];
  }
  return devices;
}

void assign_lanes(const Problem& problem, Lanes& lanes) {
  const auto lane_of = [](const Output& output) { return Lane{output.limit_ms, output.to, output.offline}; };
  for (const Output& output : problem.outputs) lanes.all.push_back(lane_of(output));
  std::ranges::sort(lanes.all);
  lanes.all.erase(std::ranges::unique(lanes.all).begin(), lanes.all.end());
  lanes.of_unit.assign(problem.units.size(), lanes.all.size());
  for (const Output& output : problem.outputs) {
    std::size_t& lane = lanes.of_unit[problem.unit_of[output.sink]];
    lane = std::min<std::size_t>(lane, std::ranges::find(lanes.all, lane_of(output)) - lanes.all.begin());
  }
  for (UnitId unit = problem.units.size(); unit-- > 0;) {
    for (const UnitId reader : problem.readers[unit])
      lanes.of_unit[unit] = std::min(lanes.of_unit[unit], lanes.of_unit[reader]);
  }
}

}  // namespace

Lanes lanes_of(const Problem& problem, std::size_t most) {
  const System& system = problem.system;
  Lanes lanes;
  assign_lanes(problem, lanes);
  std::vector<NextHops> routes(lanes.all.size(), NextHops(system.size()));
  const auto is_on = devices_on(problem, lanes);
  std::vector<Fork> forks;
  std::vector<std::size_t> sizes;
  for (std::size_t lane = 0; lane < lanes.all.size(); ++lane) {
    const auto options = links_towards(system, lanes.all[lane]);
    for (DeviceId device = 0; device < system.size(); ++device) {
      if (!options[device].empty()) routes[lane][device] = options[device].front();
      if (options[device].size() < 2 || !is_on[lane][device]) continue;
      forks.push_back({lane, device, options[device]});
      sizes.push_back(options[device].size());
    }
  }
  const Combinations picks = combinations(sizes, most);
  lanes.complete = picks.complete;
  for (const std::vector<std::size_t>& pick : picks.all) {
    for (std::size_t i = 0; i < forks.size(); ++i) routes[forks[i].lane][forks[i].device] = forks[i].links[pick[i]];
    lanes.choices.emplace_back(routes).push_back(hops_of_dead_ends(system, lanes.all, routes));
  }
  return lanes;
}

}  // namespace eplc::placement
