#pragma once

#include "runtime/core/compare.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/value.h"

// Comparison, three-valued logic and choice. Nothing here branches on a number.
namespace eplc::core {

/// NaN equals NaN, and 0.0 does not equal -0.0.
template <class T>
EPLC_INLINE Boolean operator==(Nullable<T> a, Nullable<T> b) {
  return {identical(a.value, b.value), all_present(a, b)};
}
template <class T>
EPLC_INLINE Boolean operator!=(Nullable<T> a, Nullable<T> b) {
  return {!identical(a.value, b.value), all_present(a, b)};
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
