#pragma once

#include "driver/program.h"
#include "placement/system/system.h"

namespace eplc::driver {

/// If the system names the catalogue's node, each stream of the user's that nothing reads becomes an output of its
/// name. Those, and outputs that the system sends nowhere, go to that node. What the system says of catalogued streams
/// and outputs that this program has not is dropped: many users share it.
void fit_to_catalogue(Program& program, placement::System& system);

}  // namespace eplc::driver
