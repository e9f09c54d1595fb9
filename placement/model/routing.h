#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "placement/model/problem.h"

namespace eplc::placement {

using LinkSet = std::bitset<kMostLinks>;

/// For each device, the link on which rows go on.
using NextHops = std::vector<std::optional<LinkId>>;

inline constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max();

/// Where one unit could run.
struct Track {
  /// In order along one path, and never empty.
  std::vector<DeviceId> stops;
  /// A position in `Routing::lanes`: the way by which rows come to it.
  std::size_t lane = 0;
  /// The tightest `max_latency` of the outputs that depend on it.
  std::int64_t limit_ms = kNoLimit;
  /// The same, but below any limit if one of them is marked urgent.
  std::int64_t patience_ms = kNoLimit;
  /// Those between its sources and its last stop.
  LinkSet links;
};

/// The way that rows take to each output. Outputs that are due at one node within one time go the same way, and a
/// unit that several need takes its rows as the most pressing does. So each unit slides along a single path.
struct Routing {
  std::vector<NextHops> lanes;
  /// Indexed by unit.
  std::vector<Track> tracks;
  /// The links that some placement uses, and those that every placement does.
  LinkSet usable;
  LinkSet needed;

  /// The links that rows of `feeder` may cross on their way to `reader`.
  std::vector<LinkId> path(const System& system, UnitId feeder, UnitId reader) const;
  /// The usable links from which rows can come to a device.
  LinkSet upstream(const System& system, DeviceId device) const;
  /// How many nodes it hears from, counting its own sources as one, and looking through those that only forward.
  int feeds(const Problem& problem, DeviceId device) const;
  /// Whether one of its devices hears from several devices of a class.
  bool gathers(const System& system, DeviceId device) const;
};

struct Routings {
  std::vector<Routing> all;
  /// Otherwise there were more than `most`, and these are a selection.
  bool complete = true;
};

/// None if the links do not lead from a source to an output that depends on it, which is reported.
Routings routings_of(const Problem& problem, std::size_t most, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
