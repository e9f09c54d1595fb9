#pragma once

#include "placement/plan.h"
#include "placement/study.h"

namespace eplc::placement {

/// Gives a plan's drops their shares, and the plan the model by which running nodes set them again.
void outfit_for_load(Plan& plan, const Variant& variant, const Candidate& candidate);

}  // namespace eplc::placement
