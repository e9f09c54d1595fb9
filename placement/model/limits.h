#pragma once

#include <optional>
#include <vector>

#include "placement/model/batching.h"
#include "placement/model/cost.h"
#include "placement/model/cuts.h"
#include "placement/model/objection.h"
#include "placement/model/problem.h"

namespace eplc::placement {

/// What keeps a unit off a device whatever else is there: capabilities, state without a bound, and RAM.
std::vector<Objection> objections_to(const Problem& problem, UnitId unit, DeviceId device);

/// Everything that can rule a candidate out. Each check gives the first objection that it finds.
class Limits {
 public:
  explicit Limits(const Problem& problem);

  const std::optional<Objection>& check(UnitId unit, DeviceId device) const { return alone_[unit][device]; }
  /// Each unit on its device, the order of events, and the RAM of each device.
  std::optional<Objection> check(const Placement& placement) const;
  /// Latency, processor time, bandwidth and battery life.
  std::optional<Objection> check(const Batching& batching, const std::vector<Price>& prices) const;

 private:
  std::optional<Objection> check_ram(const Placement& placement) const;

  const Problem& problem_;
  CutRules cuts_;
  std::vector<std::vector<std::optional<Objection>>> alone_;
};

}  // namespace eplc::placement
