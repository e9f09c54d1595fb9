#pragma once

#include <cstdint>

namespace eplc::core::link {

/// The order of the step in which a node releases what it held back: after every event of that millisecond.
inline constexpr std::uint32_t kReleaseOrder = UINT32_MAX - 1;

/// Where the present step stands among those of its millisecond on all devices.
struct Turn {
  /// Of a row that a timer or a release has caused.
  std::int64_t rank = 0;
  /// Of an event.
  std::uint32_t order = 0;
  bool of_timers = false;

  template <class F>
  void parts(F&& f) {
    f(rank, order);
  }
};

}  // namespace eplc::core::link
