#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host/bulk/codec.h"

// A general codec does better on the lowest bytes of all values, then their next bytes, and so on.
namespace eplc::host::bulk {

inline std::uint8_t* planes_for(Raw raw) {
  thread_local Scratch<std::uint8_t> planes;
  return planes.room(raw.bytes());
}

inline const char* shuffled(const void* values, Raw raw) {
  if (raw.width == 1) return static_cast<const char*>(values);
  std::uint8_t* planes = planes_for(raw);
  for (std::size_t byte = 0; byte < raw.width; ++byte) {
    const std::uint8_t* from = static_cast<const std::uint8_t*>(values) + byte;
    for (std::size_t i = 0; i < raw.count; ++i) planes[(byte * raw.count) + i] = from[i * raw.width];
  }
  return reinterpret_cast<const char*>(planes);
}

/// `fill(char*)` writes what `shuffled` gave.
template <class Fill>
void unshuffle(Raw raw, void* values, Fill&& fill) {
  if (raw.width == 1) return fill(static_cast<char*>(values));
  std::uint8_t* planes = planes_for(raw);
  fill(reinterpret_cast<char*>(planes));
  for (std::size_t byte = 0; byte < raw.width; ++byte) {
    std::uint8_t* to = static_cast<std::uint8_t*>(values) + byte;
    for (std::size_t i = 0; i < raw.count; ++i) to[i * raw.width] = planes[(byte * raw.count) + i];
  }
}

}  // namespace eplc::host::bulk
