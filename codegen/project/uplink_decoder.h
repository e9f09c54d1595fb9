#pragma once

#include <cstddef>

#include "codegen/project/project.h"

namespace eplc::codegen {

/// Adds `decodeUplink.js`, for a LoRaWAN network server, if the node sends frames that each stand alone. If it does so
/// on several links, each has a `decodeUplink_RECEIVER.js`.
void add_uplink_decoders(Project& project, const placement::Plan& plan, std::size_t device);

}  // namespace eplc::codegen
