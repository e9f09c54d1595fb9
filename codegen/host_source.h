#pragma once

#include <string>

#include "codegen/text.h"
#include "ir/graph.h"
#include "ir/source.h"

namespace eplc::codegen {

/// An `#include` of each host header, by its file name, after what those of `.op` files need.
Lines host_includes(const ir::Graph& graph, const ir::Sources& sources);

/// C++ that defines `extern "C" eplc::host::Source* NAME_open()` for a source that has a generator. The caller owns
/// the result.
std::string print_host_source(const ir::Graph& graph, const ir::Sources& sources, const ir::Source& source,
                              const std::string& name);

}  // namespace eplc::codegen
