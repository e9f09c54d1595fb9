#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <unordered_map>

#include "driver/simulation/network.h"
#include "runtime/host/link/faults.h"

namespace eplc::driver::simulation {

/// `--faults`: each frame crosses by the acknowledged delivery that firmware uses, over paths that spoil packets. That
/// takes no event time. A device that is killed goes on from its saved state.
class Lossy final : public Medium {
 public:
  Lossy(const host::Faults& faults, const placement::Plan& plan);
  ~Lossy() override;

  void carry(Network& network, const Route& route, Frame frame) override;

 private:
  class Ends;

  host::Faults faults_;
  const placement::Plan& plan_;
  std::unordered_map<const Route*, std::unique_ptr<Ends>> ends_;
  std::mt19937_64 dice_;
  /// The length of the input is not known, so each kill comes about twice as late as the one before.
  std::uint64_t frames_ = 0;
  std::uint64_t next_kill_ = 1;
};

}  // namespace eplc::driver::simulation
