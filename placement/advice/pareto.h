#pragma once

#include <vector>

#include "placement/report/priced_plan.h"
#include "placement/search/catalog.h"

namespace eplc::placement {

struct ParetoPoint {
  Candidate candidate;
  Totals totals;
};

/// What else can be had, quickest first: of the best plan at each latency and by each objective, those that no other
/// of them beats at once in power, latency, traffic and money.
std::vector<ParetoPoint> pareto_front(Catalog& catalog, const Candidate& chosen);

}  // namespace eplc::placement
