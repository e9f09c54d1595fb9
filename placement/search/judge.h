#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "placement/model/batching.h"
#include "placement/model/cost.h"
#include "placement/model/limits.h"
#include "placement/search/goal.h"
#include "placement/search/relaxation.h"

namespace eplc::placement {

struct Candidate {
  /// In the order in which they were tried, which decides ties.
  std::size_t number = 0;
  Placement placement;
  Batching batching;
  /// What the goal minimises, and `CostModel::score`.
  double rank = 0;
  double score = 0;
  std::optional<Objection> objection;
};

/// Feasible ones first, by rank; then the others, nearest miss first.
bool is_better(const Candidate& a, const Candidate& b);

/// Prices, checks and ranks placements, and keeps every candidate that it has seen.
class Judge {
 public:
  Judge(const Problem& problem, Goal goal);

  /// Tries it with each batching, and gives the best. The reference lasts until the next call.
  const Candidate& consider(const Placement& placement);
  /// The rank of the best feasible candidate so far, or infinity.
  double best_rank() const { return best_rank_; }
  std::vector<Candidate> take_candidates() { return std::move(candidates_); }

  /// No feasible placement ranks below its `linear_rank` plus `least_remainder`.
  LinearCost linear_rank() const;
  double least_remainder() const;

 private:
  double unit_rank(UnitId unit, DeviceId device) const;
  Relaxed least_on(DeviceId link, double (CostModel::*load)(const Wire&) const) const;

  const Problem& problem_;
  Goal goal_;
  CostModel costs_;
  Limits limits_;
  std::vector<Batching> batchings_;
  std::vector<Candidate> candidates_;
  /// The best candidate of each placement seen.
  std::map<Placement, std::size_t> seen_;
  double best_rank_;
};

}  // namespace eplc::placement
