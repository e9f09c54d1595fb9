#pragma once

#include "placement/system/record.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// A node's `engine` and `shards`, once its profile and its count are known.
void read_engine(const Record& record, SystemNode& node, ir::Diagnostics& diagnostics);

/// Once the links are known too.
void check_engines(const System& system, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
