#pragma once

#include <cstdint>

#include "runtime/core/compare.h"

// Sketches read single bits of a hash, so they need a better one than tables do. Saved sketches depend on it.
namespace eplc::core {

/// A one-to-one function in which each bit depends on all: the last step of SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

/// Equal for values that are `identical`, on every processor.
template <class T>
EPLC_INLINE std::uint64_t sketch_hash(T value) {
  return scramble(static_cast<std::uint64_t>(rank_of(value)));
}

inline std::uint64_t sketch_hash(Text text) {
  std::uint64_t state = text.size;
  std::uint64_t word = 0;
  std::uint32_t at = 0;
  for (; at + sizeof word <= text.size; at += sizeof word) {
    __builtin_memcpy(&word, text.data + at, sizeof word);
    state = scramble(state) ^ word;
  }
  for (word = 0; at < text.size; ++at) word = word << 8 | static_cast<std::uint8_t>(text[at]);
  return scramble(scramble(state) ^ word);
}

}  // namespace eplc::core
