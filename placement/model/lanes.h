#pragma once

#include <optional>
#include <vector>

#include "placement/model/routing.h"

namespace eplc::placement {

/// The outputs that share a route.
struct Lane {
  std::int64_t limit_ms = 0;
  DeviceId to = 0;
  bool offline = false;

  auto operator<=>(const Lane&) const = default;
};

struct Lanes {
  /// The most pressing first.
  std::vector<Lane> all;
  /// For each unit, the first lane that depends on it, or else `all.size()`.
  std::vector<std::size_t> of_unit;
  /// Each is a way to route all lanes, with one more entry for the units that lead to no output.
  std::vector<std::vector<NextHops>> choices;
  bool complete = true;
};

/// With more than `most` choices, it keeps those that are uniform and those that differ from the first at one fork.
Lanes lanes_of(const Problem& problem, std::size_t most);

}  // namespace eplc::placement
