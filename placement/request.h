#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "placement/evidence/evidence.h"
#include "placement/plan.h"
#include "placement/search/goal.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// `--all` lists this many candidates at most, and fewer if they would have more operators than this in all.
inline constexpr std::size_t kMostListed = 5000;
inline constexpr std::size_t kMostListedOperators = 200'000;

struct PlanRequest {
  Goal goal;
  /// It overrides that of the system file.
  std::optional<Objective> objective;
  /// Whether to write the reports, which takes further searches, and the page among them.
  bool reports = true;
  bool page = true;
  /// The reports list every candidate, and not just the notable ones.
  bool all = false;
  /// Each is `OPERATOR@NODE`.
  std::vector<std::string> why_not;
  /// Builds or runs the chosen plan, which places that graph, before it is reported.
  std::function<Evidence(Plan& plan, const ir::Graph& graph)> examine;
};

}  // namespace eplc::placement
