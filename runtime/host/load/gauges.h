#pragma once

#include <map>

#include "runtime/host/load/figures.h"
#include "runtime/host/load/rate_meter.h"
#include "runtime/host/load/strain_meters.h"
#include "runtime/host/node/machine.h"

namespace eplc::host {

/// A running node's own figures: the rates of its sources, and the strain on its processor and its links.
class Gauges {
 public:
  Gauges(Machine& machine, const Loop& loop, const LoadModel& model, std::uint32_t node);

  /// Reads them all, given what is `known` of the others and what is in force. Gives the seconds that the input since
  /// the last reading stands for.
  double read(core::Time now, const Figures& known, const Rates& rates, const Keeps& keeps);
  /// What has passed since the last reading is not to count.
  void skip() { last_.reset(); }

  const Figures& figures() const { return figures_; }
  /// The same, but each changed only when that matters, so that a steady node has little to tell.
  const Figures& headlines() const { return headlines_; }

 private:
  struct Reading {
    core::Time wall = 0;
    core::Time idle = 0;
    double cpu = 0;
    core::Time event_time = 0;
  };
  struct Input {
    std::uint32_t source = 0;
    std::uint64_t counted = 0;
    RateMeter meter;
  };
  struct Link {
    const Uplink* uplink;
    std::uint32_t resource;
    LinkMeter meter;
  };

  void read_inputs(double span);
  void report(std::uint32_t resource, const Strain& strain, double modelled_usage);

  Machine& machine_;
  const Loop& loop_;
  const LoadModel& model_;
  /// Also the number of its processor among the resources.
  const std::uint32_t node_;
  ProcessorMeter processor_;
  std::map<std::uint32_t, Input> inputs_;
  std::vector<Link> links_;
  std::optional<Reading> last_;
  Figures figures_;
  Figures headlines_;
};

}  // namespace eplc::host
