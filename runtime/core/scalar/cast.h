#pragma once

#include <cstdint>

#include "runtime/core/value.h"

// Java's conversions between numbers. Those to and from text are in `convert.h`.
namespace eplc::core {

template <class T>
inline constexpr bool kIsFloating = false;
template <>
inline constexpr bool kIsFloating<float> = true;
template <>
inline constexpr bool kIsFloating<double> = true;

template <class T>
inline constexpr bool kIsBoolean = false;
template <>
inline constexpr bool kIsBoolean<bool> = true;

/// Truncates towards zero and stops at the ends of the type. NaN gives 0.
template <class Integer, class Floating>
EPLC_INLINE Integer saturate(Floating value) {
  constexpr auto kMost = static_cast<Integer>(UINT64_MAX >> (65 - (8 * sizeof(Integer))));
  constexpr Integer kLeast = -kMost - 1;
  if (value >= -static_cast<Floating>(kLeast)) return kMost;
  if (value > static_cast<Floating>(kLeast)) return static_cast<Integer>(value);
  return __builtin_isnan(value) ? 0 : kLeast;
}

/// A narrower integer keeps the low bits; a floating value gets there by way of int.
/// A boolean is no number, nor a number a boolean: they give null.
template <class Result, class From>
EPLC_INLINE Result cast(Nullable<From> from) {
  using To = decltype(Result::value);
  if constexpr (kIsBoolean<To> != kIsBoolean<From>) {
    return {};
  } else if constexpr (kIsFloating<To> || !kIsFloating<From>) {
    return {static_cast<To>(from.value), from.present};
  } else if constexpr (sizeof(To) == sizeof(std::int64_t)) {
    return {saturate<To>(from.value), from.present};
  } else {
    return {static_cast<To>(saturate<std::int32_t>(from.value)), from.present};
  }
}

template <class Result, class Element>
EPLC_INLINE Result cast(Nullable<View<Element>> unchanged) {
  return unchanged;
}

}  // namespace eplc::core
