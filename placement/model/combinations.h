#pragma once

#include <cstddef>
#include <vector>

namespace eplc::placement {

struct Combinations {
  /// The first is all zeros.
  std::vector<std::vector<std::size_t>> all;
  bool complete = true;
};

/// The ways to pick a number below each of `sizes`. If there are more than `most`, a selection: the same number
/// everywhere, and then zeros but for one place.
Combinations combinations(const std::vector<std::size_t>& sizes, std::size_t most);

}  // namespace eplc::placement
