#include "placement/model/space.h"

#include <algorithm>
#include <set>

#include "placement/model/bans.h"
#include "placement/model/cuts.h"

namespace eplc::placement {
namespace {

/// Strings share a pool whose slots all have one size, so each is counted as long as any that the device could get.
std::vector<std::uint32_t> longest_texts(const Space& space) {
  std::vector<std::uint32_t> longest(space.problem.system.size());
  for (ItemId item = 0; item < space.stops.size(); ++item) {
    const Stop& stop = space.stops[item];
    if (space.offence[item] > 0) continue;
    for (const ir::NodeId id : space.problem.units[stop.unit].nodes) {
      longest[stop.device] = std::max(longest[stop.device], space.problem.bounds.rooms[id].text.bytes);
    }
  }
  return longest;
}

Footprint footprint_on(const Problem& problem, const Stop& stop, std::uint32_t longest_text) {
  const SystemNode& node = problem.system[stop.device];
  Footprint sum;
  for (const ir::NodeId id : problem.units[stop.unit].nodes) {
    const ir::Room& room = problem.bounds.rooms[id];
    sum += operator_footprint(problem.estimate(id), room, node);
    if (!is_microcontroller(node.profile)) continue;
    sum += text_footprint({room.text.count, std::max(longest_text, room.text.bytes), room.text.scratch});
  }
  // Rooms are those of one device, but estimates are for all.
  if (!is_microcontroller(node.profile)) sum.ram_bytes /= node.count;
  return sum;
}

void add_stops(Space& space) {
  space.occupied.resize(space.problem.system.size());
  for (UnitId unit = 0; unit < space.routing.tracks.size(); ++unit) {
    space.first_stop.push_back(static_cast<ItemId>(space.stops.size()));
    for (const DeviceId device : space.devices_of(unit)) {
      space.occupied[device] = true;
      space.stops.push_back({unit, device, effort_on(space.problem, unit, device, ir::Outlook::mean)});
    }
  }
}

std::set<std::int64_t> urgencies_on(const Space& space, LinkId link) {
  std::set<std::int64_t> limits;
  for (const Schedule& schedule : space.schedules) limits.insert(schedule.links[link].urgent_below_ms);
  return limits;
}

/// Gives the toll of the wire itself.
std::optional<ItemId> add_fares(Space& space, std::size_t index, const Toll& toll) {
  const Problem& problem = space.problem;
  const auto patience_of = [&](UnitId unit) { return space.routing.tracks[unit].patience_ms; };
  const auto whole = space.add(toll);
  if (!whole) return std::nullopt;
  const ir::Estimate& all = problem.estimate(problem.wires[index].producer);
  Fare fare{index, sent_by_one(all, problem.system[space.sender(toll)].count)};
  for (const UnitId reader : space.toll(*whole).readers)
    fare.patience_ms = std::max(fare.patience_ms, patience_of(reader));
  space.fares.push_back(fare);
  for (const std::int64_t below_ms : urgencies_on(space, toll.link)) {
    Toll urgent = toll;
    std::erase_if(urgent.readers, [&](UnitId reader) { return patience_of(reader) >= below_ms; });
    fare.urgent_below_ms = below_ms;
    if (fare.patience_ms >= below_ms && space.add(std::move(urgent))) space.fares.push_back(fare);
  }
  return whole;
}

void add_wire(Space& space, std::size_t index) {
  const System& system = space.problem.system;
  const Wire& wire = space.problem.wires[index];
  std::map<LinkId, std::vector<UnitId>> readers;
  for (const UnitId reader : wire.to) {
    for (const LinkId link : space.routing.path(system, wire.from, reader)) readers[link].push_back(reader);
  }
  std::map<DeviceId, Rule> entrances;
  for (auto& [link, beyond] : readers) {
    const auto toll = add_fares(space, index, {wire.from, std::move(beyond), link});
    if (!toll) continue;
    entrances.try_emplace(system.links[link].to, Rule{.link = link, .rivals = {{}}})
        .first->second.rivals[0]
        .push_back(*toll);
  }
  for (auto& [device, rule] : entrances) {
    if (rule.rivals[0].size() > 1) space.rules.push_back(std::move(rule));
  }
}

bool pays(const Space& space, const Toll& toll, const Placement& placement) {
  const auto is_beyond = [&, sender = space.sender(toll)](UnitId unit) { return placement[unit] > sender; };
  return !(toll.from && is_beyond(*toll.from)) && std::ranges::any_of(toll.readers, is_beyond);
}

}  // namespace

bool Rule::holds(const std::vector<bool>& paid) const {
  const auto count = [&](const std::vector<ItemId>& tolls) {
    return std::ranges::count_if(tolls, [&](ItemId toll) { return paid[toll]; });
  };
  if (breaks_second && count(*breaks_second) == 0) return true;
  return count(breaks_first) == 0 && std::ranges::all_of(rivals, [&](const auto& group) { return count(group) < 2; });
}

const Fare* Space::fare(ItemId item) const {
  return item >= stops.size() && item - stops.size() < fares.size() ? &fares[item - stops.size()] : nullptr;
}

std::optional<ItemId> Space::add(Toll toll) {
  const DeviceId before = sender(toll);
  std::erase_if(toll.readers, [&](UnitId reader) { return devices_of(reader).back() <= before; });
  if (toll.readers.empty() || (toll.from && devices_of(*toll.from).front() > before)) return std::nullopt;
  tolls.push_back(std::move(toll));
  return items() - 1;
}

std::vector<ItemId> Space::items_of(const Placement& placement) const {
  std::vector<ItemId> found;
  for (ItemId item = 0; item < stops.size(); ++item) {
    if (placement[stops[item].unit] == stops[item].device) found.push_back(item);
  }
  for (auto item = static_cast<ItemId>(stops.size()); item < items(); ++item) {
    if (pays(*this, toll(item), placement)) found.push_back(item);
  }
  return found;
}

const Rule* Space::broken_rule(const std::vector<ItemId>& taken) const {
  std::vector<bool> paid(items());
  for (const ItemId item : taken) paid[item] = true;
  const auto broken = std::ranges::find_if(rules, [&](const Rule& rule) { return !rule.holds(paid); });
  return broken != rules.end() ? &*broken : nullptr;
}

Placement Space::raw() const {
  Placement placement;
  for (const Track& track : routing.tracks) placement.push_back(track.stops.back());
  return placement;
}

Placement Space::eager() const {
  Placement placement;
  for (const Track& track : routing.tracks) placement.push_back(track.stops.front());
  return placement;
}

Space make_space(const Problem& problem, Routing routing, const std::map<LinkId, Cadence>& fixed) {
  Space space{problem, std::move(routing)};
  space.schedules = schedules_of(problem, space.routing, fixed);
  for (DeviceId device = 0; device < problem.system.size(); ++device) {
    space.upstream.push_back(space.routing.upstream(problem.system, device));
  }
  add_stops(space);
  for (DeviceId device = 0; device < problem.system.size(); ++device) {
    if (space.upstream[device].any() && !problem.system[device].forward_only) space.occupied[device] = true;
  }
  for (std::size_t wire = 0; wire < problem.wires.size(); ++wire) add_wire(space, wire);
  add_order_rules(space);
  const Bans bans(space);
  for (ItemId item = 0; item < space.items(); ++item) space.offence.push_back(gravity_of(bans.on(item)));
  const std::vector<std::uint32_t> longest = longest_texts(space);
  for (Stop& stop : space.stops) stop.footprint = footprint_on(problem, stop, longest[stop.device]);
  return space;
}

Effort effort_on(const Problem& problem, UnitId unit, DeviceId device, ir::Outlook outlook) {
  const SystemNode& node = problem.system[device];
  Effort sum;
  for (const ir::NodeId id : problem.units[unit].nodes) sum += effort_of(problem.estimate(id, outlook), node, outlook);
  return sum * (1.0 / node.count);
}

ir::Estimate sent_by_one(const ir::Estimate& estimate, std::uint32_t count) {
  ir::Estimate share = estimate;
  share.work = {};
  for (double* rate : {&share.inserts, &share.removes, &share.deliveries}) *rate /= count;
  return share;
}

}  // namespace eplc::placement
