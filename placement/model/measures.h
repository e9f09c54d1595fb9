#pragma once

#include <cstdint>
#include <vector>

#include "placement/model/objection.h"
#include "placement/model/scheme.h"

namespace eplc::placement {

/// How many times the power of a node on a battery counts in `Objective::battery`.
inline constexpr double kBatteryWeight = 1e6;

/// What a rare burst on a link adds to that objective, in some unit: a guide to which links are dear.
double burst_cost(const System& system, const SystemLink& link);

/// Something that a plan must not use more than all of.
struct Limit {
  Objection::Kind kind = Objection::Kind::ram;
  /// The link for `Kind::link`, nothing for `Kind::latency`, and otherwise the device.
  std::uint32_t of = 0;
};

/// The numbers by which plans for one system are compared: each `Objective`, and then the share that a plan uses of
/// each limit. None falls when the load rises.
class Measures {
 public:
  static constexpr std::size_t kFirstLimit = ir::index(Objective::money) + 1;

  explicit Measures(const System& system);

  std::size_t size() const { return kFirstLimit + limits_.size(); }
  const Limit& limit(std::size_t measure) const { return limits_.at(measure - kFirstLimit); }
  /// Power is without that of idling, which no plan changes, and latency is the sum over the outputs.
  std::vector<double> of(const Scheme& scheme, const Prices& prices) const;
  /// The device's own axes of the load that a limit depends on.
  std::vector<std::uint32_t> device_axes(std::size_t measure) const;

 private:
  double usage(const Limit& limit, const Scheme& scheme, const Prices& prices) const;

  const System& system_;
  std::vector<Limit> limits_;
};

/// Rounding errors do not break a limit.
inline constexpr double kFull = 1 + 1e-12;

}  // namespace eplc::placement
