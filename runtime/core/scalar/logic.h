#pragma once

#include "runtime/core/compare.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/value.h"

// Comparison, three-valued logic and choice. Nothing here branches on a number.
namespace eplc::core {

/// NaN equals NaN, and 0.0 does not equal -0.0.
template <class T>
EPLC_INLINE Boolean operator==(const Nullable<T>& a, const Nullable<T>& b) {
  return {identical(a.value, b.value), all_present(a, b)};
}
template <class T>
EPLC_INLINE Boolean operator!=(Nullable<T> a, Nullable<T> b) {
  return {!identical(a.value, b.value), all_present(a, b)};
}

/// `a < b` or `a <= b` in integer instructions. Where doubles are in software, comparing with a positive constant then
/// takes a fraction of the library's call.
template <bool OrEqual>
EPLC_INLINE bool less_by_bits(double a, double b) {
  constexpr std::int64_t kInfinity = std::int64_t{0x7FF} << 52;
  const auto x = bits_as<std::int64_t>(a);
  const auto y = bits_as<std::int64_t>(b);
  if ((x & INT64_MAX) > kInfinity || (y & INT64_MAX) > kInfinity) return false;
  if (x > 0 || y > 0) return OrEqual ? x <= y : x < y;
  return OrEqual ? (x & INT64_MAX) >= (y & INT64_MAX) : (x & INT64_MAX) > (y & INT64_MAX);
}

/// Order is IEEE's: false with a NaN.
template <class T>
EPLC_INLINE Boolean operator<(Nullable<T> a, Nullable<T> b) {
  return {a.value < b.value, all_present(a, b)};
}
template <class T>
EPLC_INLINE Boolean operator<=(Nullable<T> a, Nullable<T> b) {
  return {a.value <= b.value, all_present(a, b)};
}
#if defined(__arm__) && (!defined(__ARM_FP) || (__ARM_FP & 8) == 0)
EPLC_INLINE Boolean operator<(Double a, Double b) { return {less_by_bits<false>(a.value, b.value), all_present(a, b)}; }
EPLC_INLINE Boolean operator<=(Double a, Double b) { return {less_by_bits<true>(a.value, b.value), all_present(a, b)}; }
#endif
inline Boolean operator<(String a, String b) { return {compare(a, b) < 0, all_present(a, b)}; }
inline Boolean operator<=(String a, String b) { return {compare(a, b) <= 0, all_present(a, b)}; }
template <class T>
EPLC_INLINE Boolean operator>(Nullable<T> a, Nullable<T> b) {
  return b < a;
}
template <class T>
EPLC_INLINE Boolean operator>=(Nullable<T> a, Nullable<T> b) {
  return b <= a;
}

template <class T>
EPLC_INLINE Boolean same(Nullable<T> a, Nullable<T> b) {
  return identical(a, b);
}

EPLC_INLINE Boolean operator!(Boolean a) { return {!a.value, a.present}; }
EPLC_INLINE Boolean operator||(Boolean a, Boolean b) {
  const bool either = (static_cast<int>(holds(a)) | static_cast<int>(holds(b))) != 0;
  return {either, (static_cast<int>(either) | static_cast<int>(all_present(a, b))) != 0};
}
EPLC_INLINE Boolean operator&&(Boolean a, Boolean b) { return !(!a || !b); }

template <class T>
EPLC_INLINE Boolean is_null(Nullable<T> a) {
  return !a.present;
}
EPLC_INLINE Boolean is_true(Boolean a) { return holds(a); }

template <class T>
EPLC_INLINE Nullable<T> choose(Boolean condition, Nullable<T> then, Nullable<T> otherwise) {
  const bool taken = holds(condition);
  return {taken ? then.value : otherwise.value, taken ? then.present : otherwise.present};
}
template <class T>
EPLC_INLINE Nullable<T> coalesce(Nullable<T> a, Nullable<T> b) {
  return choose(a.present, a, b);
}

/// With a NaN on either side, `least` and `greatest` give the second operand.
template <class T>
EPLC_INLINE Nullable<T> least(Nullable<T> a, Nullable<T> b) {
  return {(a < b).value ? a.value : b.value, all_present(a, b)};
}
template <class T>
EPLC_INLINE Nullable<T> greatest(Nullable<T> a, Nullable<T> b) {
  return {(a > b).value ? a.value : b.value, all_present(a, b)};
}

}  // namespace eplc::core
