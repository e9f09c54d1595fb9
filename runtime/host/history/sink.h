#pragma once

#include "runtime/host/event.h"
#include "runtime/host/live/sink.h"

namespace eplc::host::history {

/// `history:PATH`. Rows that a query removes are left out.
std::unique_ptr<Sink> open_sink(const SinkOptions& options);

}  // namespace eplc::host::history
