#pragma once

#include <string>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/source.h"
#include "placement/cost/transport.h"
#include "placement/system/record.h"

namespace eplc::placement {

/// `others`, and the keys of a link that `read_transport` reads.
std::vector<std::string> with_transport_keys(std::vector<std::string> others);

/// What a link says of itself, with the figures of its type, `targets/links/TYPE.json`, for what it leaves out.
Transport read_transport(const Record& link, LinkType type, ir::Sources& sources, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
