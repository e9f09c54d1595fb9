#pragma once

#include <cstdint>

#include "runtime/core/value.h"

// Both ends of a link must compute the same bits, so the models use only the four basic operations, and no libm.
namespace eplc::core::codec {

template <class T>
constexpr T clamped(T value, T least, T most) {
  return value > least ? (value < most ? value : most) : least;
}

/// Of a positive number, within 0.01.
EPLC_INLINE float log2_of(float value) {
  const auto bits = bits_as<std::int32_t>(value);
  const float fraction = static_cast<float>(bits & 0x7FFFFF) * 0x1p-23F;
  return static_cast<float>((bits >> 23) - 127) + fraction + (0.345F * fraction * (1 - fraction));
}

/// For an exponent between -126 and 127, within 0.4%.
EPLC_INLINE float exp2_of(float exponent) {
  const auto whole = static_cast<std::int32_t>(exponent + 127);
  const float fraction = exponent + 127 - static_cast<float>(whole);
  return bits_as<float>(whole << 23) * (1 + (fraction * (0.6565F + (0.3435F * fraction))));
}

}  // namespace eplc::core::codec
