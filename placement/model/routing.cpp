#include "placement/model/routing.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "placement/model/lanes.h"

namespace eplc::placement {
namespace {

using ir::NodeId;

/// Finds each unit's `Track`: from where its sources meet, to where the ways to its outputs part.
class Router {
 public:
  Router(const Problem& problem, const Lanes& lanes, std::vector<NextHops> routes, ir::Diagnostics& diagnostics)
      : problem_(problem),
        system_(problem.system),
        diagnostics_(diagnostics),
        routing_{std::move(routes), std::vector<Track>(problem.units.size())},
        home_(problem.units.size()),
        last_(problem.units.size()) {
    for (const auto& [node, device] : problem.deployment.homes) home_[problem.unit_of[node]] = device;
    for (UnitId unit = 0; unit < home_.size(); ++unit) {
      Track& track = routing_.tracks[unit];
      track.lane = lanes.of_unit[unit];
      if (track.lane < lanes.all.size()) track.patience_ms = track.limit_ms = lanes.all[track.lane].limit_ms;
    }
    mark_urgent();
  }

  std::optional<Routing> run() {
    first_ = home_;
    if (!follow_sources()) return std::nullopt;
    lead_timers_to_their_readers();
    if (!follow_sources()) return std::nullopt;
    find_last_devices();
    // Where a host sink is called is where the results are used.
    for (UnitId unit = 0; unit < first_.size(); ++unit) {
      if (calls_unpinned_sink(unit)) first_[unit] = last_[unit];
    }
    if (!follow_sources()) return std::nullopt;
    find_last_devices();
    for (UnitId unit = 0; unit < first_.size(); ++unit) {
      if (!lay_track(unit)) return std::nullopt;
    }
    return std::move(routing_);
  }

 private:
  void mark_urgent() {
    std::vector<Track>& tracks = routing_.tracks;
    for (const Output& output : problem_.outputs) {
      if (output.urgent) tracks[problem_.unit_of[output.sink]].patience_ms = -1;
    }
    for (UnitId unit = tracks.size(); unit-- > 0;) {
      for (const UnitId reader : problem_.readers[unit])
        tracks[unit].patience_ms = std::min(tracks[unit].patience_ms, tracks[reader].patience_ms);
    }
  }

  const NextHops& hops(UnitId unit) const { return routing_.lanes[routing_.tracks[unit].lane]; }

  std::optional<DeviceId> next(UnitId unit, DeviceId device) const {
    const auto link = hops(unit)[device];
    return link ? std::optional(system_.links[*link].to) : std::nullopt;
  }

  /// The first device that can run the unit and that rows from both `a` and `b` reach.
  std::optional<DeviceId> meeting(UnitId unit, DeviceId a, DeviceId b) const {
    while (a != b || system_[a].forward_only) {
      DeviceId& earlier = a < b ? a : b;
      const auto onwards = next(unit, earlier);
      if (!onwards) return std::nullopt;
      earlier = *onwards;
    }
    return a;
  }

  bool follow_sources() {
    for (UnitId unit = 0; unit < first_.size(); ++unit) {
      for (const UnitId feeder : problem_.feeders[unit]) {
        if (!first_[feeder]) continue;
        const DeviceId so_far = first_[unit].value_or(*first_[feeder]);
        first_[unit] = meeting(unit, *first_[feeder], so_far);
        if (first_[unit] && (!home_[unit] || home_[unit] == first_[unit])) continue;
        refuse(unit, *first_[feeder], so_far);
        return false;
      }
    }
    return true;
  }

  void refuse(UnitId unit, DeviceId from, DeviceId other) {
    const std::string what = problem_.describe(problem_.units[unit].nodes.front());
    const std::string& a = system_[from].name;
    const std::string& b = system_[other].name;
    diagnostics_.error(system_[from].where,
                       home_[unit]
                           ? fmt::format("no links lead from '{}' to '{}', where {} is due", a, b, what)
                           : fmt::format("no links lead from both '{}' and '{}' to one node, as {} needs", a, b, what),
                       "add a link; each carries rows one way");
  }

  /// What no source feeds could be anywhere, and gains nothing by being before its readers' sources.
  void lead_timers_to_their_readers() {
    std::vector<std::optional<DeviceId>> wanted(first_.size());
    for (UnitId unit = first_.size(); unit-- > 0;) {
      if (!first_[unit]) first_[unit] = wanted[unit].value_or(farthest_output(unit, 0));
      for (const UnitId feeder : problem_.feeders[unit]) {
        wanted[feeder] = std::min(wanted[feeder].value_or(*first_[unit]), *first_[unit]);
      }
    }
  }

  void find_last_devices() {
    for (UnitId unit = last_.size(); unit-- > 0;) {
      last_[unit] =
          problem_.readers[unit].empty() && !home_[unit] ? farthest_output(unit, *first_[unit]) : *first_[unit];
      if (problem_.readers[unit].empty() || home_[unit]) continue;
      for (DeviceId at = last_[unit]; readers_go_on(unit, at);) {
        at = next(unit, at).value();
        if (!system_[at].forward_only) last_[unit] = at;
      }
    }
  }

  bool readers_go_on(UnitId unit, DeviceId from) const {
    return std::ranges::all_of(problem_.readers[unit], [&](UnitId reader) {
      return from < last_[reader] && hops(reader)[from] == hops(unit)[from];
    });
  }

  DeviceId farthest_output(UnitId unit, DeviceId from) const {
    DeviceId farthest = from;
    for (std::optional at = from; at; at = next(unit, *at)) {
      const auto is_due = [&](const Named<OutputEntry>& output) { return output.value.to == at; };
      if (std::ranges::any_of(system_.outputs, is_due)) farthest = *at;
    }
    return farthest;
  }

  bool calls_unpinned_sink(UnitId unit) const {
    for (const NodeId id : problem_.units[unit].nodes) {
      for (const ir::HostFunction* function : host_functions_of(problem_.graph, problem_.graph[id].op)) {
        if (function->role == ir::HostFunction::Role::sink && !function->target) return true;
      }
    }
    return false;
  }

  bool lay_track(UnitId unit) {
    Track& track = routing_.tracks[unit];
    for (track.stops = {*first_[unit]}; track.stops.back() != last_[unit];) {
      track.stops.push_back(next(unit, track.stops.back()).value());
    }
    std::erase_if(track.stops, [&](DeviceId at) { return system_[at].forward_only && track.stops.size() > 1; });
    for (const UnitId feeder : problem_.feeders[unit]) {
      track.links |= routing_.tracks[feeder].links;
      for (const LinkId link : routing_.path(system_, feeder, unit)) track.links.set(link);
    }
    routing_.usable |= track.links;
    if (track.limit_ms != kNoLimit) routing_.needed |= track.links;
    return !problem_.units[unit].merges || check_single_ways(unit);
  }

  /// What one event causes must not come to a merge by two links, where it would lose its order.
  bool check_single_ways(UnitId unit) {
    std::set<DeviceId> senders;
    for (LinkId link = 0; link < system_.links.size(); ++link) {
      const DeviceId from = system_.links[link].from;
      if (!routing_.tracks[unit].links[link] || senders.insert(from).second) continue;
      diagnostics_.error(system_.links[link].where,
                         fmt::format("rows would come from '{}' to {} by two ways", system_[from].name,
                                     problem_.describe(problem_.units[unit].nodes.front())));
      return false;
    }
    return true;
  }

  const Problem& problem_;
  const System& system_;
  ir::Diagnostics& diagnostics_;
  Routing routing_;
  std::vector<std::optional<DeviceId>> home_;
  std::vector<std::optional<DeviceId>> first_;
  std::vector<DeviceId> last_;
};

bool same_ways(const Routing& a, const Routing& b) {
  return std::ranges::equal(a.tracks, b.tracks,
                            [](const Track& x, const Track& y) { return x.stops == y.stops && x.links == y.links; });
}

}  // namespace

std::vector<LinkId> Routing::path(const System& system, UnitId feeder, UnitId reader) const {
  std::vector<LinkId> links;
  for (DeviceId at = tracks[feeder].stops.front(); at != tracks[reader].stops.back();
       at = system.links[links.back()].to) {
    links.push_back(lanes[tracks[reader].lane][at].value());
  }
  return links;
}

LinkSet Routing::upstream(const System& system, DeviceId device) const {
  LinkSet links;
  std::vector<bool> leads(system.size());
  leads[device] = true;
  for (LinkId id = system.links.size(); id-- > 0;) {
    if (!usable[id] || !leads[system.links[id].to]) continue;
    links.set(id);
    leads[system.links[id].from] = true;
  }
  return links;
}

int Routing::feeds(const Problem& problem, DeviceId device) const {
  const System& system = problem.system;
  const auto is_here = [&](const auto& source) { return problem.deployment.homes.at(source.first) == device; };
  int count = std::ranges::any_of(problem.deployment.declarations.sources, is_here) ? 1 : 0;
  for (LinkId id = 0; id < system.links.size(); ++id) {
    const SystemLink& link = system.links[id];
    if (usable[id] && link.to == device) count += system[link.from].forward_only ? feeds(problem, link.from) : 1;
  }
  return count;
}

bool Routing::gathers(const System& system, DeviceId device) const {
  for (LinkId id = 0; id < system.links.size(); ++id) {
    const SystemLink& link = system.links[id];
    if (!usable[id] || link.to != device) continue;
    if (system[link.from].count > system[device].count) return true;
    if (system[link.from].forward_only && gathers(system, link.from)) return true;
  }
  return false;
}

Routings routings_of(const Problem& problem, std::size_t most, ir::Diagnostics& diagnostics) {
  const Lanes lanes = lanes_of(problem, most);
  Routings routings{.complete = lanes.complete};
  for (const std::vector<NextHops>& routes : lanes.choices) {
    ir::Diagnostics ignored;
    auto routing = Router(problem, lanes, routes, ignored).run();
    if (!routing || std::ranges::any_of(routings.all, [&](const Routing& other) { return same_ways(*routing, other); }))
      continue;
    routings.all.push_back(std::move(*routing));
  }
  if (routings.all.empty()) Router(problem, lanes, lanes.choices.front(), diagnostics).run();
  return routings;
}

}  // namespace eplc::placement
