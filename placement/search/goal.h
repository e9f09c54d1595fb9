#pragma once

#include <cstdint>

namespace eplc::placement {

/// Which of the feasible plans to choose.
struct Goal {
  enum class Kind : std::uint8_t {
    /// Least power on battery nodes, and then in total. It also decides the ties of the others.
    cheapest,
    /// Operators as near the sources, or the outputs, as can be.
    first,
    last,
    random,
  };
  Kind kind = Kind::cheapest;
  std::uint64_t seed = 0;
};

}  // namespace eplc::placement
