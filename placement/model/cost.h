#pragma once

#include <cstdint>
#include <vector>

#include "ir/workload.h"
#include "placement/model/batching.h"
#include "placement/model/problem.h"

namespace eplc::placement {

/// What a placement asks of one device each second, and of the link on which it sends.
struct Demand {
  double instructions = 0;
  double events = 0;
  /// It has timers, or merges several feeds by time.
  bool needs_time = false;
  bool sends = false;
  /// Of all channels, without the frames around them.
  double bytes = 0;
  double deliveries = 0;
};

/// What it costs to meet a `Demand`.
struct Price {
  double idle_mw = 0;
  double sensing_mw = 0;
  double compute_mw = 0;
  double radio_mw = 0;
  /// The share of its processor's time.
  double cpu_load = 0;
  /// Of the link on which it sends.
  double frames_per_s = 0;
  double bytes_per_s = 0;
  bool progress = false;

  double power_mw() const { return idle_mw + sensing_mw + compute_mw + radio_mw; }
};

/// Mean power as PATH2iot models it: idle, plus the operators, plus each frame and the radio's tail after it.
/// Its vectors are indexed by device. No price falls when a demand rises, which the search relies on.
class CostModel {
 public:
  CostModel(const Problem& problem, ir::Outlook outlook);

  std::vector<Demand> demands(const Placement& placement) const;
  std::vector<Price> prices(const std::vector<Demand>& demands, const Batching& batching) const;
  /// What `cheapest` minimises: total power, with that of battery nodes counted a million times.
  double score(const std::vector<Price>& prices) const;

  /// The parts of the score that are proportional to a unit's work, to a wire's bytes, and to a link's frames.
  double unit_score(UnitId unit, DeviceId device) const;
  double byte_score(DeviceId link) const;
  double frame_score(DeviceId link) const;

  double bytes_of(const Wire& wire) const;
  double deliveries_of(const Wire& wire) const;

 private:
  double figure(const Figure& figure) const;
  double instructions(UnitId unit, DeviceId device) const;
  double weight(DeviceId device) const;
  double frames_per_byte(DeviceId link) const;
  double radio_mw(DeviceId end, DeviceId link, double frames, double bytes) const;
  std::vector<bool> needs_progress(const std::vector<Demand>& demands, const Batching& batching) const;

  const Problem& problem_;
  const System& system_;
  ir::Outlook outlook_;
  const ir::Table<ir::NodeId, ir::Estimate>& estimates_;
  std::vector<ir::Work> work_;
  std::vector<bool> timed_;
};

}  // namespace eplc::placement
