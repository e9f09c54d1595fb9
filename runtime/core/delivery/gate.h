#pragma once

#include <cstdint>

namespace eplc::core::delivery {

/// What a spool would hold with one more frame. Its last `reserve` bytes are for urgent outputs, so that readings
/// cannot crowd out an alarm.
struct Fill {
  std::uint64_t bytes;
  std::uint64_t capacity;
  std::uint64_t reserve;
};

/// Guards a spool that must not push back. A frame that does not fit is dropped and counted. So are those after it,
/// which could not be decoded, until one stands alone.
struct Gate {
  std::uint32_t dropped = 0;
  /// The last frame was dropped.
  bool broken = false;

  bool pass(Fill fill, bool urgent, bool stands_alone) {
    broken = fill.bytes + (urgent ? 0 : fill.reserve) > fill.capacity || (broken && !stands_alone);
    if (broken && dropped < UINT32_MAX) ++dropped;
    return !broken;
  }
};

}  // namespace eplc::core::delivery
