#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "driver/placed/processes.h"

namespace eplc::driver {

/// Kills nodes for `--faults kill=N`. The seed picks each victim and after which event it dies, but what it is doing at
/// that moment is up to the machine.
class Saboteur {
 public:
  Saboteur(const std::vector<NodeProcess>& nodes, const host::Faults& faults)
      : nodes_(nodes), kills_(faults.kills), dice_(faults.seed) {}

  /// The length of the input is not known, so kills are spread over its first block.
  void aim(std::uint64_t events);

  bool has_kills_left() const { return kills_ > 0; }
  /// How many events to send before waiting for the nodes.
  std::uint64_t slice() const;
  void pass(std::uint64_t events) { until_next_ -= std::min(events, until_next_); }

  /// Kills a node if that is due.
  bool strikes();
  /// The input has ended before all kills were due.
  void use_up();

 private:
  void kill();

  const std::vector<NodeProcess>& nodes_;
  std::uint32_t kills_;
  std::mt19937_64 dice_;
  std::uint64_t longest_gap_ = 1;
  std::uint64_t until_next_ = 1;
};

}  // namespace eplc::driver
