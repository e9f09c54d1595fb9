#pragma once

#include <cstdint>

namespace eplc::core::delivery {

/// What a spool that must not push back still takes.
enum class Admission : std::uint8_t { all, urgent_only, none };

/// The last `reserve` bytes are for urgent outputs, so that readings cannot crowd out an alarm.
constexpr Admission admission_of(std::uint64_t needed, std::uint64_t capacity, std::uint64_t reserve) {
  if (needed > capacity) return Admission::none;
  return needed + reserve > capacity ? Admission::urgent_only : Admission::all;
}

constexpr bool admits(Admission admission, bool urgent) {
  return admission == Admission::all || (admission == Admission::urgent_only && urgent);
}

}  // namespace eplc::core::delivery
