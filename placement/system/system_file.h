#pragma once

#include <optional>

#include "ir/diagnostics.h"
#include "ir/source.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// Nothing if an error was reported. The profiles that the file names are added to `sources`.
std::optional<System> read_system(ir::FileId id, ir::Sources& sources, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
