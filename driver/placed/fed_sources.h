#pragma once

#include "ir/graph.h"
#include "runtime/host/options.h"

namespace eplc::driver {

/// Makes an input of each stream that statements insert into, if the user's files have events for it too.
/// A log is read once more for this, unless it is a pipe.
void require_fed_sources(ir::Graph& graph, const host::InputOptions& options);

/// Throws `host::Error`, as the input has events of a stream that the system file does not name.
[[noreturn]] void refuse_homeless_events(std::string_view stream);

}  // namespace eplc::driver
