#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "placement/model/scheme.h"

namespace eplc::placement {

struct Plane {
  double constant = 0;
  Amounts slopes;
};

/// For a function that is concave and never falls: a plane that is nowhere above it, wherever the load is at least
/// `least` and the function at most `ceiling`. It goes through `least`, and through the points on `axes` where the
/// function reaches the ceiling (Tuy's cut), so it is exact for a linear function and closes in as the ceiling falls.
Plane plane_under(const std::function<double(const Amounts&)>& function, const Amounts& least,
                  std::span<const std::uint32_t> axes, double ceiling);

}  // namespace eplc::placement
