#pragma once

#include <cstdint>

#include "runtime/core/compare.h"
#include "runtime/core/scalar/arithmetic.h"
#include "runtime/core/scalar/cast.h"
#include "runtime/core/value.h"

// `java.lang.Math`, through builtins because <cmath> is slow to parse.
namespace eplc::core {

template <class T>
EPLC_INLINE Nullable<T> abs(Nullable<T> x) {
  return {x.value < 0 ? (-x).value : x.value, x.present};
}
EPLC_INLINE Float abs(Float x) { return {__builtin_fabsf(x.value), x.present}; }
EPLC_INLINE Double abs(Double x) { return {__builtin_fabs(x.value), x.present}; }

/// NaN and both zeros stay as they are.
template <class T>
EPLC_INLINE Nullable<T> signum(Nullable<T> x) {
  if (x.value > 0) return {T{1}, x.present};
  return {x.value < 0 ? T{-1} : x.value, x.present};
}

template <class T>
EPLC_INLINE Boolean is_nan(Nullable<T> x) {
  if constexpr (kIsFloating<T>) return {__builtin_isnan(x.value) != 0, x.present};
  return {false, x.present};
}
template <class T>
EPLC_INLINE Boolean is_infinite(Nullable<T> x) {
  return {__builtin_isinf(x.value) != 0, x.present};
}

/// A NaN wins, and -0.0 is less than 0.0.
template <class T>
EPLC_INLINE Nullable<T> math_min(Nullable<T> a, Nullable<T> b) {
  const bool first = is_nan(a).value || (!is_nan(b).value && rank_of(a.value) < rank_of(b.value));
  return {first ? a.value : b.value, all_present(a, b)};
}
template <class T>
EPLC_INLINE Nullable<T> math_max(Nullable<T> a, Nullable<T> b) {
  return {rank_of(a.value) > rank_of(b.value) ? a.value : b.value, all_present(a, b)};
}

EPLC_INLINE Double floor(Double x) { return {__builtin_floor(x.value), x.present}; }
EPLC_INLINE Double ceil(Double x) { return {__builtin_ceil(x.value), x.present}; }
EPLC_INLINE Double rint(Double x) { return {__builtin_rint(x.value), x.present}; }

/// Halves go up. `floor(x + 0.5)` would round twice.
EPLC_INLINE Long round(Double x) {
  const double down = __builtin_floor(x.value);
  return {saturate<std::int64_t>(x.value - down >= 0.5 ? down + 1 : down), x.present};
}
EPLC_INLINE Int round(Float x) {
  const float down = __builtin_floorf(x.value);
  return {saturate<std::int32_t>(x.value - down >= 0.5F ? down + 1 : down), x.present};
}

EPLC_INLINE Double sqrt(Double x) { return {__builtin_sqrt(x.value), x.present}; }

/// Exponents 2 and 0.5 are correctly rounded, and link no `pow` when they are constants.
/// Unlike C, Java has no answer for 1 to the power of NaN or infinity.
EPLC_INLINE Double pow(Double x, Double y) {
  const bool present = all_present(x, y);
  if (y.value == 2) return {x.value * x.value, present};
  if (y.value == 0.5) return {__builtin_isinf(x.value) ? __builtin_inf() : __builtin_sqrt(x.value + 0.0), present};
  if (!__builtin_isfinite(y.value) && __builtin_fabs(x.value) == 1) return {__builtin_nan(""), present};
  return {__builtin_pow(x.value, y.value), present};
}

EPLC_INLINE Double to_radians(Double x) { return {x.value * 0.017453292519943295, x.present}; }
EPLC_INLINE Double to_degrees(Double x) { return {x.value * 57.29577951308232, x.present}; }

inline Double hypot(Double x, Double y) { return {__builtin_hypot(x.value, y.value), all_present(x, y)}; }
inline Double atan2(Double y, Double x) { return {__builtin_atan2(y.value, x.value), all_present(x, y)}; }
inline Double cbrt(Double x) { return {__builtin_cbrt(x.value), x.present}; }
inline Double exp(Double x) { return {__builtin_exp(x.value), x.present}; }
inline Double expm1(Double x) { return {__builtin_expm1(x.value), x.present}; }
inline Double log(Double x) { return {__builtin_log(x.value), x.present}; }
inline Double log10(Double x) { return {__builtin_log10(x.value), x.present}; }
inline Double log1p(Double x) { return {__builtin_log1p(x.value), x.present}; }
inline Double sin(Double x) { return {__builtin_sin(x.value), x.present}; }
inline Double cos(Double x) { return {__builtin_cos(x.value), x.present}; }
inline Double tan(Double x) { return {__builtin_tan(x.value), x.present}; }
inline Double asin(Double x) { return {__builtin_asin(x.value), x.present}; }
inline Double acos(Double x) { return {__builtin_acos(x.value), x.present}; }
inline Double atan(Double x) { return {__builtin_atan(x.value), x.present}; }
inline Double sinh(Double x) { return {__builtin_sinh(x.value), x.present}; }
inline Double cosh(Double x) { return {__builtin_cosh(x.value), x.present}; }
inline Double tanh(Double x) { return {__builtin_tanh(x.value), x.present}; }

}  // namespace eplc::core
