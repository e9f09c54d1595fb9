#pragma once

#include <vector>

#include "frontend/host/outline.h"
#include "frontend/host_library.h"
#include "ir/diagnostics.h"
#include "ir/source.h"

namespace eplc::frontend {

/// Reads `--host` headers as C++17. It reports Clang's errors at the user's files, adding to `sources` those that the
/// headers include.
HostLibrary read_host_headers(const std::vector<ir::FileId>& headers, ir::Sources& sources,
                              ir::Diagnostics& diagnostics, HostOutline& outline);

}  // namespace eplc::frontend
