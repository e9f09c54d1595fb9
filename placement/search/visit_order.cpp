#include "placement/search/visit_order.h"

#include <algorithm>
#include <optional>

namespace eplc::placement {
namespace {

/// The children of each unit in a depth-first forest, with the roots as those of one more.
std::vector<std::vector<UnitId>> spanning_forest(const Problem& problem, std::vector<UnitId>& parents_first) {
  const UnitId top = problem.units.size();
  std::vector<std::vector<UnitId>> children(top + 1);
  std::vector<bool> seen(top);
  std::vector<std::pair<UnitId, UnitId>> waiting;
  for (UnitId unit = top; unit-- > 0;) waiting.emplace_back(unit, top);
  while (!waiting.empty()) {
    const auto [unit, parent] = waiting.back();
    waiting.pop_back();
    if (seen[unit]) continue;
    seen[unit] = true;
    children[parent].push_back(unit);
    parents_first.push_back(unit);
    for (const auto* neighbours : {&problem.feeders[unit], &problem.readers[unit]}) {
      for (auto next = neighbours->rbegin(); next != neighbours->rend(); ++next) waiting.emplace_back(*next, unit);
    }
  }
  return children;
}

}  // namespace

std::vector<UnitId> visit_order(const Problem& problem) {
  std::vector<UnitId> parents_first;
  std::vector<std::vector<UnitId>> children = spanning_forest(problem, parents_first);
  std::vector<std::size_t> size(parents_first.size(), 1);
  for (auto unit = parents_first.rbegin(); unit != parents_first.rend(); ++unit) {
    for (const UnitId child : children[*unit]) size[*unit] += size[child];
    std::ranges::stable_sort(children[*unit], {}, [&](UnitId child) { return size[child]; });
  }
  std::vector<UnitId> order;
  for (std::vector<UnitId> waiting(children.back().rbegin(), children.back().rend()); !waiting.empty();) {
    order.push_back(waiting.back());
    waiting.pop_back();
    waiting.insert(waiting.end(), children[order.back()].rbegin(), children[order.back()].rend());
  }
  return order;
}

}  // namespace eplc::placement
