#include "placement/search/min_cut.h"

#include <algorithm>

namespace eplc::placement {

MinCut::Variable MinCut::add_variable() {
  leaving_.emplace_back();
  return leaving_.size() - 1;
}

void MinCut::penalise(Variable when, Variable unless, double penalty) {
  if (when == kFalse || unless == kTrue || penalty == 0) return;
  leaving_[when].push_back(arcs_.size());
  arcs_.push_back({unless, penalty});
  leaving_[unless].push_back(arcs_.size());
  arcs_.push_back({when, 0});
}

double MinCut::solve() {
  double total = 0;
  while (find_levels()) {
    tried_.assign(leaving_.size(), 0);
    while (const double flow = push(kTrue, kInfinite)) {
      if (flow == kInfinite) return kInfinite;
      total += flow;
    }
  }
  return total;
}

bool MinCut::find_levels() {
  level_.assign(leaving_.size(), -1);
  level_[kTrue] = 0;
  steps_ += 2 * arcs_.size();
  std::vector<Variable> queue{kTrue};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const std::size_t arc : leaving_[queue[i]]) {
      const auto [to, room] = arcs_[arc];
      if (room <= 0 || level_[to] >= 0) continue;
      level_[to] = level_[queue[i]] + 1;
      queue.push_back(to);
    }
  }
  return level_[kFalse] >= 0;
}

double MinCut::push(Variable from, double most) {
  if (from == kFalse) return most;
  for (std::size_t& next = tried_[from]; next < leaving_[from].size(); ++next) {
    const std::size_t arc = leaving_[from][next];
    ++steps_;
    const auto [to, room] = arcs_[arc];
    if (room <= 0 || level_[to] != level_[from] + 1) continue;
    if (const double flow = push(to, std::min(most, room))) {
      arcs_[arc].room -= flow;
      arcs_[arc ^ 1].room += flow;
      return flow;
    }
  }
  return 0;
}

}  // namespace eplc::placement
