#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "placement/cost/footprint.h"
#include "placement/model/schedule.h"

namespace eplc::placement {

/// Whatever a placement pays for is an item: first the `Space::stops`, and then the `Space::tolls`.
using ItemId = std::uint32_t;

/// A unit on a device.
struct Stop {
  UnitId unit = 0;
  DeviceId device = 0;
  /// Of one device of the class.
  Effort effort;
  Footprint footprint;
};

/// Paid once if `from` is before a link and any of `readers` is beyond it.
struct Toll {
  /// Without it, only the readers count.
  std::optional<UnitId> from;
  std::vector<UnitId> readers;
  LinkId link = 0;
};

/// What the toll of a wire stands for.
struct Fare {
  std::size_t wire = 0;
  /// What one device sends.
  ir::Estimate estimate;
  /// If set, it is only the surcharge for the readers that are urgent under such a `Cadence`.
  std::optional<std::int64_t> urgent_below_ms;
  /// The greatest among its readers.
  std::int64_t patience_ms = -1;
};

/// A placement keeps it if it meets either of two conditions, which are given by what breaks them.
struct Rule {
  /// The merge whose order is at stake; nothing if the rule keeps a wire from entering a device twice.
  std::optional<UnitId> merge;
  LinkId link = 0;
  /// The first is broken by any of these tolls, or by two of one group of rivals.
  std::vector<ItemId> breaks_first;
  std::vector<std::vector<ItemId>> rivals;
  /// Nothing if there is no second condition.
  std::optional<std::vector<ItemId>> breaks_second;

  bool holds(const std::vector<bool>& paid) const;
};

/// The placements that one routing allows, as items that add up. The search sees a program only through this.
struct Space {
  const Problem& problem;
  Routing routing;
  std::vector<Schedule> schedules;

  std::vector<Stop> stops;
  /// For each unit, the first of its stops.
  std::vector<ItemId> first_stop;
  std::vector<Toll> tolls;
  /// Of the first tolls; the others only serve `rules`.
  std::vector<Fare> fares;
  std::vector<Rule> rules;
  /// For each item, how gravely it is against a capability or a requirement: 0 if it is allowed.
  std::vector<double> offence;
  /// For each device, `Routing::upstream`.
  std::vector<LinkSet> upstream;
  /// For each device, whether it may get a program.
  std::vector<bool> occupied;

  std::size_t units() const { return first_stop.size(); }
  ItemId items() const { return static_cast<ItemId>(stops.size() + tolls.size()); }
  const std::vector<DeviceId>& devices_of(UnitId unit) const { return routing.tracks[unit].stops; }
  const Toll& toll(ItemId item) const { return tolls[item - stops.size()]; }
  DeviceId sender(const Toll& toll) const { return problem.system.links[toll.link].from; }
  /// Nothing unless the item is the toll of a wire.
  const Fare* fare(ItemId item) const;

  /// Nothing if no placement pays it.
  std::optional<ItemId> add(Toll toll);
  std::vector<ItemId> items_of(const Placement& placement) const;
  /// The first that those items break.
  const Rule* broken_rule(const std::vector<ItemId>& taken) const;
  /// Everything as near the outputs as it can be, so that the sources send their rows raw; or as near the sources.
  Placement raw() const;
  Placement eager() const;
};

Space make_space(const Problem& problem, Routing routing, const std::map<LinkId, Cadence>& fixed);

Effort effort_on(const Problem& problem, UnitId unit, DeviceId device, ir::Outlook outlook);
/// The share of an operator's output that one of `count` devices delivers.
ir::Estimate sent_by_one(const ir::Estimate& estimate, std::uint32_t count);

}  // namespace eplc::placement
