#pragma once

#include "placement/plan.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// A forward-only node has no program: each way through it becomes one link, from the node that codes the frames to
/// the node that reads them.
void bypass_forwarders(Plan& plan, const System& system);

}  // namespace eplc::placement
