#pragma once

#include "runtime/core/value.h"

namespace eplc::core {

/// One value of each type, told apart by position.
template <class... T>
struct Tuple {
  template <class F>
  void parts(F&& /*f*/) {}
};
template <class First, class... Rest>
struct Tuple<First, Rest...> {
  First first{};
  Tuple<Rest...> rest;
  template <class F>
  void parts(F&& f) {
    f(first, rest);
  }
};
template <unsigned N, class T>
EPLC_INLINE auto& nth(T& tuple) {
  if constexpr (N == 0) {
    return tuple.first;
  } else {
    return nth<N - 1>(tuple.rest);
  }
}

EPLC_INLINE Tuple<> tuple_of() { return {}; }
template <class First, class... Rest>
EPLC_INLINE Tuple<First, Rest...> tuple_of(First first, Rest... rest) {
  return {first, tuple_of(rest...)};
}

/// `f(values...)`.
template <class... T, class F, class... Earlier>
EPLC_INLINE auto with_each(Tuple<T...>& tuple, F&& f, Earlier&... earlier) {
  if constexpr (sizeof...(T) == 0) {
    return f(earlier...);
  } else {
    return with_each(tuple.rest, f, earlier..., tuple.first);
  }
}

}  // namespace eplc::core
