#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host/bulk/codec.h"
#include "runtime/host/event.h"

// From values of 1, 2, 4 or 8 bytes to words, and back.
namespace eplc::host::bulk {

/// Calls `use` with a signed integer of `width` bytes.
template <class Use>
void with_width(std::size_t width, Use&& use) {
  if (width == 1) return use(std::int8_t{});
  if (width == 2) return use(std::int16_t{});
  return width == 4 ? use(std::int32_t{}) : use(std::int64_t{});
}

inline void widen(const void* values, Raw raw, Word* words) {
  with_width(raw.width, [&, count = raw.count](auto zero) {
    using T = decltype(zero);
    for (std::size_t i = 0; i < count; ++i) words[i] = std::int64_t{load<T>(values, i * sizeof(T))};
  });
}

/// Row i becomes `entries[codes[i]]`, or without codes `entries[i]`.
inline void narrow(const Word* entries, const Code* codes, Raw raw, void* values) {
  with_width(raw.width, [=](auto zero) {
    using T = decltype(zero);
    if (codes == nullptr) {
      for (std::size_t i = 0; i < raw.count; ++i) store(values, i * sizeof(T), static_cast<T>(entries[i]));
    } else {
      for (std::size_t i = 0; i < raw.count; ++i) store(values, i * sizeof(T), static_cast<T>(entries[codes[i]]));
    }
  });
}

}  // namespace eplc::host::bulk
