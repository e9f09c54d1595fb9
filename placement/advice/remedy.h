#pragma once

#include <functional>
#include <string>
#include <vector>

#include "placement/search/search.h"
#include "placement/study.h"

namespace eplc::placement {

/// Narrows the aim of a search in some study, as `--why-not` does.
using Restriction = std::function<void(const Study&, Aim&)>;

/// Why nothing is feasible, and what would help.
struct Diagnosis {
  /// Those to the nearest miss.
  std::vector<Objection> objections;
  /// Sets of changes, the smallest first. A plan has been found with each.
  std::vector<std::vector<Change>> remedies;
};

Diagnosis diagnose(Study& study, const Restriction& restriction = {});

/// `set "ram" of watch to "36 KiB", and remove "steps" from "pins"`.
std::string describe(const std::vector<Change>& changes);

}  // namespace eplc::placement
