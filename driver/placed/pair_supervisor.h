#pragma once

#include <array>
#include <functional>
#include <string>

#include "runtime/host/link/file.h"

namespace eplc::driver {

/// One of the two programs of a node with a replica.
struct PairMember {
  std::string state;
  std::function<int()> body;
};

/// As `supervise`, for a node with a replica. At each order one of the two is killed for good, and its state folder is
/// removed. It comes back empty only before the next order, which waits until it is in step.
int supervise_pair(const host::File& orders, const std::array<PairMember, 2>& members);

}  // namespace eplc::driver
