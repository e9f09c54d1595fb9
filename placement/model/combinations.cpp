#include "placement/model/combinations.h"

#include <algorithm>

namespace eplc::placement {
namespace {

using Pick = std::vector<std::size_t>;

/// Counts like an odometer; false after the last.
bool count_on(const Pick& sizes, Pick& pick) {
  for (std::size_t i = pick.size(); i-- > 0; pick[i] = 0) {
    if (++pick[i] < sizes[i]) return true;
  }
  return false;
}

std::vector<Pick> selection_of(const Pick& sizes) {
  std::vector<Pick> picks;
  for (std::size_t same = 0; same < std::ranges::max(sizes); ++same) {
    Pick& pick = picks.emplace_back();
    for (const std::size_t size : sizes) pick.push_back(std::min(same, size - 1));
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    for (std::size_t other = 1; other < sizes[i]; ++other) picks.emplace_back(sizes.size())[i] = other;
  }
  return picks;
}

}  // namespace

Combinations combinations(const Pick& sizes, std::size_t most) {
  Combinations found;
  Pick pick(sizes.size());
  do {
    if (found.all.size() == most) {
      found = {selection_of(sizes), false};
      found.all.resize(std::min(found.all.size(), most));
      break;
    }
    found.all.push_back(pick);
  } while (count_on(sizes, pick));
  return found;
}

}  // namespace eplc::placement
