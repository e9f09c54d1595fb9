#pragma once

#include <vector>

#include "placement/search/trial.h"

namespace eplc::placement {

/// A scheme made linear. For every feasible placement below the contest's ceiling, `objective` and `penalised` are at
/// most its value, and each of `excesses` is at most zero.
struct Relaxation {
  Form objective;
  /// One for each limit that may be broken.
  std::vector<Form> excesses;
  /// The objective, with a price on each excess (a Lagrange multiplier) that makes its minimum as high as can be.
  Form penalised;
  /// That minimum.
  double bound = -kInfinite;
};

/// Offers the contest each placement that it comes across.
Relaxation relax(Trial& trial);

}  // namespace eplc::placement
