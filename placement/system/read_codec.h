#pragma once

#include "ir/diagnostics.h"
#include "placement/cost/transport.h"
#include "placement/system/record.h"

namespace eplc::placement {

/// Reads a link's `codec`, and the `threads` and `scale` that go with a codec of columns.
void read_codec(const Record& link, Transport& transport, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
