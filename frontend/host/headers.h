#pragma once

#include <string_view>
#include <vector>

#include "frontend/host/outline.h"
#include "frontend/host_library.h"
#include "ir/diagnostics.h"
#include "ir/source.h"

namespace eplc::frontend {

/// Reads `--host` headers and `.op` files as C++17; the latter need `ports`, the text of `OpHeader::kPorts`. It reports
/// Clang's errors at the user's files, adding to `sources` those that the headers include.
HostLibrary read_host_headers(const std::vector<ir::FileId>& headers, ir::Sources& sources,
                              ir::Diagnostics& diagnostics, HostOutline& outline, std::string_view ports = {});

}  // namespace eplc::frontend
