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

}  // namespace eplc::core
