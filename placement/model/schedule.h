#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "placement/model/routing.h"

namespace eplc::placement {

/// When a link sends.
struct Cadence {
  /// 0 relays the frames that the sender receives.
  std::int64_t batch_ms = 0;
  /// Rows for an output with a `max_latency` below this do not wait for the batch.
  std::int64_t urgent_below_ms = 0;
  /// A frame goes with each batch wherever the operators are, since a later node needs to know the time.
  bool progress = false;

  bool operator==(const Cadence&) const = default;
};

/// One way to share each output's `max_latency` among the links that lead to it. Those links are the same for every
/// placement, and so is this.
struct Schedule {
  /// Indexed by link.
  std::vector<Cadence> links;
  /// For each of `Problem::outputs`, the longest from a result's time until it is delivered.
  std::vector<std::int64_t> latency_ms;
  /// Their sum, and the greatest share that one takes of its limit.
  std::int64_t total_latency_ms = 0;
  double lateness = 0;
  /// It does not wait as long as it may. That rarely saves anything but time.
  bool hasty = false;
};

/// The first link on a path waits and the others relay, the first two wait, and so on; the most pressing outputs are
/// urgent, or set the pace for all; and then, ever hastier, up to not batching at all. Links in `fixed` stay as given.
std::vector<Schedule> schedules_of(const Problem& problem, const Routing& routing,
                                   const std::map<LinkId, Cadence>& fixed);

}  // namespace eplc::placement
