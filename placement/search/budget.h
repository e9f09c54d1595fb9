#pragma once

#include <cstddef>
#include <cstdint>

namespace eplc::placement {

/// Steps of about a nanosecond. They are counted and not timed, so the same inputs give the same plan on any machine.
using Work = std::uint64_t;

struct Budget {
  /// So much may go into proving a plan best.
  Work for_proof = 15'000'000;
  /// Beyond that the search goes on only while the gap is above `tolerance`, and up to this.
  Work most = 800'000'000;
  double tolerance = 0.005;
  bool cbc = true;
  /// A graph whose lattice would be larger is left to minimum cuts and CBC.
  std::size_t arcs = 400'000;
};

}  // namespace eplc::placement
