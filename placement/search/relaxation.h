#pragma once

#include <functional>
#include <vector>

#include "placement/model/problem.h"

namespace eplc::placement {

/// A cost that is a sum over units on their devices and wires on the links that they cross. No part is negative.
struct LinearCost {
  std::function<double(UnitId, DeviceId)> unit;
  std::function<double(const Wire&, DeviceId)> wire;
};

/// The placements that keep each unit within its reach.
using Region = std::vector<Reach>;

struct Relaxed {
  /// Infinite if the region has no placement with a finite cost, and then `placement` means nothing.
  double cost = 0;
  Placement placement;
};

/// The placement of least cost in a region, found exactly as a minimum cut. It knows of no limit but infinite costs.
Relaxed relax(const Problem& problem, const Region& region, const LinearCost& cost);

}  // namespace eplc::placement
