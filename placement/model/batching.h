#pragma once

#include <cstdint>
#include <vector>

#include "placement/model/problem.h"

namespace eplc::placement {

/// How long the links hold rows back. Both are indexed by device.
struct Batching {
  /// Of the link on which it sends; 0 relays the frames that it receives.
  std::vector<std::int64_t> batch_ms;
  /// The longest from a result's time until the device can deliver it.
  std::vector<std::int64_t> latency_ms;
};

/// The ways worth trying to share each output's `max_latency` among the links that lead to it: the first link on a
/// path waits and the others relay, the first two wait, and so on. `frame_cost` is what a frame costs on each link.
///
/// The links that an output depends on are the same for every placement, and so are these.
std::vector<Batching> batchings_of(const Problem& problem, const std::vector<double>& frame_cost);

}  // namespace eplc::placement
