#pragma once

#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/value.h"

// Java's arithmetic. Both operands have one type, and a null operand gives null.
namespace eplc::core {

/// The value in a type whose overflow is defined.
EPLC_INLINE std::uint32_t wrapping(std::int32_t value) { return static_cast<std::uint32_t>(value); }
EPLC_INLINE std::uint64_t wrapping(std::int64_t value) { return static_cast<std::uint64_t>(value); }
EPLC_INLINE float wrapping(float value) { return value; }
EPLC_INLINE double wrapping(double value) { return value; }

template <class T>
EPLC_INLINE Nullable<T> operator+(Nullable<T> a, Nullable<T> b) {
  return {static_cast<T>(wrapping(a.value) + wrapping(b.value)), all_present(a, b)};
}
template <class T>
EPLC_INLINE Nullable<T> operator-(Nullable<T> a, Nullable<T> b) {
  return {static_cast<T>(wrapping(a.value) - wrapping(b.value)), all_present(a, b)};
}
template <class T>
EPLC_INLINE Nullable<T> operator*(Nullable<T> a, Nullable<T> b) {
  return {static_cast<T>(wrapping(a.value) * wrapping(b.value)), all_present(a, b)};
}
template <class T>
EPLC_INLINE Nullable<T> operator-(Nullable<T> a) {
  return {static_cast<T>(-wrapping(a.value)), a.present};
}
EPLC_INLINE Double operator/(Double a, Double b) { return {a.value / b.value, all_present(a, b)}; }

EPLC_INLINE Double operator%(Double a, Double b) { return {__builtin_fmod(a.value, b.value), all_present(a, b)}; }
EPLC_INLINE Float operator%(Float a, Float b) { return {__builtin_fmodf(a.value, b.value), all_present(a, b)}; }

/// For an integer divisor that is known not to be 0. The least integer `% -1` would trap.
template <class T>
EPLC_INLINE Nullable<T> operator%(Nullable<T> a, Nullable<T> b) {
  return {b.value == 0 || b.value == -1 ? T{0} : a.value % b.value, all_present(a, b)};
}

template <class T>
EPLC_INLINE Nullable<T> remainder(Env& env, Nullable<T> a, Nullable<T> b) {
  if (EPLC_UNLIKELY(all_present(a, b) && b.value == 0)) env.fail(EPLC_LOSS_DIVISION_BY_ZERO);
  return a % b;
}

/// `divisor` is neither 0 nor -1.
template <class T>
constexpr T quotient_down(T dividend, T divisor) {
  return (dividend / divisor) - static_cast<T>(dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

/// Null for a divisor of 0: in Esper, a Java method that throws gives null.
template <class T>
EPLC_INLINE Nullable<T> floor_div(Nullable<T> a, Nullable<T> b) {
  if (!all_present(a, b) || b.value == 0) return {};
  return b.value == -1 ? -a : Nullable<T>{quotient_down(a.value, b.value)};
}

template <class T>
EPLC_INLINE Nullable<T> floor_mod(Nullable<T> a, Nullable<T> b) {
  return a - floor_div(a, b) * b;
}

template <class T>
EPLC_INLINE Nullable<T> operator&(Nullable<T> a, Nullable<T> b) {
  return {static_cast<T>(a.value & b.value), all_present(a, b)};
}
template <class T>
EPLC_INLINE Nullable<T> operator|(Nullable<T> a, Nullable<T> b) {
  return {static_cast<T>(a.value | b.value), all_present(a, b)};
}
template <class T>
EPLC_INLINE Nullable<T> operator^(Nullable<T> a, Nullable<T> b) {
  return {static_cast<T>(a.value ^ b.value), all_present(a, b)};
}

}  // namespace eplc::core
