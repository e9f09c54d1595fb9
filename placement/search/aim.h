#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "placement/model/measures.h"
#include "placement/search/goal.h"
#include "placement/search/min_cut.h"

namespace eplc::placement {

/// What a search minimises, and among which candidates.
struct Aim {
  /// Indexed by measure, as is `waived`.
  std::vector<double> weights;
  std::vector<bool> waived;
  /// Unless the goal is `cheapest`, it ranks the device of each unit, and the ranks count this many times.
  Goal goal;
  double rank_weight = 0;
  /// What `Space::offence` costs.
  double offence_weight = kInfinite;
  /// If set, they say which schemes and stops may be used at all.
  std::function<bool(const Scheme&)> admits_scheme;
  std::function<bool(const Stop&)> admits_stop;

  /// The least of one measure, within all limits.
  static Aim least(const Measures& measures, std::size_t measure);

  double weigh(const std::vector<double>& measures) const;
  bool is_within_limits(const std::vector<double>& measures) const;
  /// What an item costs beside its load.
  double surcharge(const Scheme& scheme, ItemId item) const;
};

/// A scheme and a placement, judged under some aim.
struct Candidate {
  const Scheme* scheme = nullptr;
  Placement placement;
  std::vector<double> measures;
  /// Infinite if the aim does not allow it.
  double value = kInfinite;

  bool is_same_plan(const Candidate& other) const { return scheme == other.scheme && placement == other.placement; }
};

/// With the scheme's tariff it is faster.
Candidate judge(const Scheme& scheme, Placement placement, const Aim& aim, const Measures& measures,
                const Tariff* tariff = nullptr);

}  // namespace eplc::placement
