#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/host/link/file.h"

namespace eplc::host {

/// What `--faults` asks for.
struct Faults {
  /// The chances that a packet is lost, comes twice, or comes after the next.
  double drop = 0;
  double repeat = 0;
  double reorder = 0;
  /// How often a node's process is killed.
  std::uint32_t kills = 0;
  std::uint64_t seed = 0;

  bool spoils_packets() const { return drop > 0 || repeat > 0 || reorder > 0; }
};

/// `drop=P,repeat=P,reorder=P,kill=N,seed=S`, or some of them. Throws `UsageError`.
Faults parse_faults(std::string_view text);

/// One direction of a link that has those faults.
class LossyPath {
 public:
  explicit LossyPath(const Faults& faults) : faults_(faults), dice_(faults.seed) {}

  /// Calls `arrive(const Bytes&)` with what comes out at the other end.
  template <class Arrive>
  void carry(Bytes packet, Arrive&& arrive) {
    if (chance(faults_.drop)) return;
    if (chance(faults_.repeat)) arrive(packet);
    if (delayed_.empty() && chance(faults_.reorder)) return delayed_.swap(packet);
    arrive(packet);
    if (!delayed_.empty()) arrive(std::exchange(delayed_, {}));
  }

 private:
  /// The high half of Knuth's 64-bit linear congruential generator.
  bool chance(double probability) {
    dice_ = (dice_ * 6364136223846793005U) + 1442695040888963407U;
    return static_cast<double>(dice_ >> 32) < probability * 0x1p32;
  }

  Faults faults_;
  std::uint64_t dice_;
  Bytes delayed_;
};

}  // namespace eplc::host
