#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/host/load/governor.h"

namespace eplc::host {

/// The usage of the fullest processor or link under each cut, with nothing shed, from what was measured under the
/// `current` one. The cuts' models have the same nodes and resources.
std::vector<double> peaks_of(const std::vector<LoadModel>& cuts, std::uint32_t current, const Rates& rates,
                             const std::vector<Strain>& strains);

/// Decides when neighbours change to another cut. Cut 0 is the plan's, which it goes back to when all is calm.
class Balancer {
 public:
  struct Settings {
    /// A cut is left when its peak is above this, for one whose peak is at most that share of it.
    double high = 0.85;
    double gain = 0.8;
    /// The plan's cut is taken again when its peak would be below this.
    double low = 0.6;
    /// How long the reason must have held: to leave, if rows are not yet late; and to go back.
    core::Time dwell_ms = 1000;
    core::Time calm_ms = 30'000;
    /// After a move it waits for new figures. The wait doubles whenever a move undoes one of the last `memory_ms`.
    core::Time rest_ms = 2000;
    core::Time memory_ms = 600'000;
  };

  Balancer() = default;
  explicit Balancer(const Settings& settings) : settings_(settings) {}

  /// `is_late`: packets live so long that a limit is in danger. Gives the cut to move to.
  std::optional<std::uint32_t> choose(core::Time now, std::uint32_t current, const std::vector<double>& peaks,
                                      bool is_late);

 private:
  void note_move(core::Time now, std::uint32_t to);
  std::optional<std::uint32_t> better_than(std::uint32_t current, const std::vector<double>& peaks) const;

  Settings settings_;
  std::optional<std::uint32_t> current_;
  std::optional<std::uint32_t> before_;
  core::Time moved_at_ = 0;
  /// How many times longer it waits for having gone back and forth.
  core::Time caution_ = 1;
  /// Since when another cut has been better, and whether that is for calm.
  core::Time wanted_since_ = core::kNever;
  bool is_homeward_ = false;
};

}  // namespace eplc::host
