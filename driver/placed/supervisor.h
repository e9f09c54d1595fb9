#pragma once

#include <functional>

#include "runtime/host/link/file.h"

namespace eplc::driver {

/// Runs `body` in a child process. For each byte from `orders`, it kills the child, starts another and sends the byte
/// back. When a child ends by itself, this process ends in the same way.
int supervise(const host::File& orders, const std::function<int()>& body);

}  // namespace eplc::driver
