#pragma once

#include <functional>
#include <string>

#include "runtime/host/link/framing.h"

namespace eplc::driver {

/// Reads the bytes that went one way on a link. `on_frame` gets each frame once and in order, however it was sent.
void read_capture(const std::string& path, const std::function<void(const host::Packet&)>& on_packet,
                  const std::function<void(host::ByteView)>& on_frame);

}  // namespace eplc::driver
