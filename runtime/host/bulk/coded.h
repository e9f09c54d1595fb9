#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "runtime/core/value.h"

// Generated code includes this, so it is as light as the core's headers.
namespace eplc::host::bulk {

/// A piece as queries read it: row i is entry `codes[i]`. The entries are the values of a dictionary or of bitmaps,
/// those of runs, or all that narrow offsets can reach. A piece of another codec has an entry for each row.
struct Coded {
  /// Of `core::Text` for strings; else of 8-byte words with the value in their low bytes.
  const void* entries = nullptr;
  std::size_t entry_count = 0;
  const std::uint16_t* codes = nullptr;
  /// As in `eplc_column`.
  const std::uint8_t* nulls = nullptr;

  template <class T>
  EPLC_INLINE T entry(std::size_t code) const {
    if constexpr (std::is_same_v<T, core::Text>) {
      return static_cast<const core::Text*>(entries)[code];
    } else if constexpr (std::is_same_v<T, bool>) {
      return entry<std::uint8_t>(code) != 0;
    } else {
      T value;
      __builtin_memcpy(&value, static_cast<const std::uint64_t*>(entries) + code, sizeof value);
      return value;
    }
  }

  EPLC_INLINE bool is_null(std::size_t row) const { return nulls != nullptr && (nulls[row / 8] >> row % 8 & 1) != 0; }

  /// A `Nullable`. Without `Nulls` the bitmap is not looked at.
  template <class Value, bool Nulls = true>
  EPLC_INLINE Value at(std::size_t row) const {
    return {entry<decltype(Value::value)>(codes[row]), !(Nulls && is_null(row))};
  }
};

}  // namespace eplc::host::bulk
