#pragma once

#include <string>
#include <vector>

#include "placement/lock/lock.h"

namespace eplc::placement {

/// What it takes to go from one deployed plan to another.
struct Difference {
  struct Node {
    enum class Action : std::uint8_t { keep, flash, add, remove };
    std::string name;
    Action action = Action::keep;
    /// The statements whose state starts afresh there, is carried over, or is no longer needed.
    std::vector<std::string> resets;
    std::vector<std::string> keeps;
    std::vector<std::string> drops;
  };

  std::vector<Node> nodes;
  /// The links whose two ends must change together, since one would refuse the other's frames.
  std::vector<std::string> links;
  /// `steps: aggregate from phone to watch`.
  std::vector<std::string> moves;
};

Difference difference_of(const Lock& before, const Lock& after);

std::string to_summary(const Difference& difference);
std::string to_json(const Difference& difference);

}  // namespace eplc::placement
