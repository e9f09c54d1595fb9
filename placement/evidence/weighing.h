#pragma once

#include <optional>

#include "placement/evidence/evidence.h"
#include "placement/search/aim.h"

namespace eplc::placement {

/// The candidate's prices, with what was counted in place of what was estimated. The low and the high outlook keep
/// their distance from the mean, but for their doubt about the table of instructions.
Prices prices_with(const Evidence& evidence, const Candidate& candidate, ir::Outlook outlook);

/// Nothing if the candidate keeps its limits by the evidence too, and no image takes more RAM than was estimated.
std::optional<Refuted> refute(const Evidence& evidence, const Candidate& candidate);

}  // namespace eplc::placement
