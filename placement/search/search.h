#pragma once

#include <vector>

#include "placement/search/aim.h"
#include "placement/search/catalog.h"

namespace eplc::placement {

struct SearchResult {
  /// Its value is infinite if nothing feasible was found.
  Candidate best;
  /// Some others that were judged on the way.
  std::vector<Candidate> seen;
  /// The share of the best one's value that another plan might save: 0 proves it best, or that there is none.
  double gap = 0;
  bool used_cbc = false;

  bool found() const { return best.value < kInfinite; }
};

/// Takes all schemes through ever dearer stages, and drops each once its bound reaches the best plan so far.
SearchResult search(Catalog& catalog, const Aim& aim, const Budget& budget);

/// The best by `first`, and among those that tie in it the one that takes least from batteries.
SearchResult search_and_break_ties(Catalog& catalog, Aim& first, const Budget& budget);

}  // namespace eplc::placement
