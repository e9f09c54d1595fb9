#pragma once

#include "runtime/host/load/fading.h"
#include "runtime/host/load/model.h"

namespace eplc::host {

/// What the node that owns a resource has measured of it.
struct Strain {
  /// How many times the model's usage it has; and how many it would have if nothing else slowed it.
  double factor = 1;
  double own_factor = 1;
  /// The work that waits for it, in seconds.
  double backlog = 0;
};

/// The seconds that an output's results may spend in queues. A batch is waited for, and then worked on.
double headroom_of(const LoadModel::Output& output);

/// How often load has to be looked at.
core::Time review_period(const LoadModel& model);

/// Decides what the drops keep. It follows the queue before each resource, sheds nothing until those on some output's
/// way have taken half its headroom, and then so much that they settle at a third. It has no clock of its own.
class Governor {
 public:
  /// Without `has_solver` it sheds evenly.
  Governor(const LoadModel& model, bool has_solver);

  void arrive(std::uint32_t source, double events);
  void elapse(double seconds);
  void hear(std::uint32_t resource, const Strain& strain) { strains_[resource] = strain; }

  /// The seconds that a row for that output would now wait in queues.
  double wait_of(const LoadModel::Output& output) const;
  /// Whether some output's queues have taken half its headroom; and a sixth.
  bool is_pressed() const { return waits_beyond(1.0 / 2); }
  bool is_queueing() const { return waits_beyond(1.0 / 6); }

  void review(const Rates& rates);
  /// Takes what somebody else has decided.
  void adopt(Keeps keeps);
  const Keeps& keeps() const { return keeps_; }
  bool sheds() const { return keeps_ != most_; }

 private:
  struct Queue {
    /// By the model; and with what was measured beyond that, which may be of costs that do not grow with the rate.
    double backlog = 0;
    double feared = 0;
    /// The model's usage of late, and the part of it that drops have passed.
    Fading used;
    Fading passed;
    /// The backlog to settle at, and the time to take for it.
    double target = 1e9;
    double horizon = 1e9;
  };

  double backlog_of(std::uint32_t resource) const;
  double room_of(std::uint32_t resource, const Rates& rates) const;
  bool waits_beyond(double share_of_headroom) const;
  bool is_threatened(const Rates& rates) const;

  const LoadModel& model_;
  const bool has_solver_;
  const Keeps most_;
  Keeps keeps_;
  std::vector<Queue> queues_;
  std::vector<Strain> strains_;
  double unreviewed_s_ = 0;
  /// For each source, the seconds that an event takes of each resource under `keeps_`.
  std::vector<std::vector<double>> work_;
};

}  // namespace eplc::host
