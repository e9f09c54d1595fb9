#pragma once

#include "driver/program.h"
#include "placement/system/system.h"

namespace eplc::driver {

/// Says where loaded tables are read and kept streams go, unless the system file does. Reports those that would be on a
/// microcontroller.
void house_stores(const ir::Graph& graph, placement::System& system, ir::Diagnostics& diagnostics);

}  // namespace eplc::driver
