#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/compare.h"

// A value among many constants, which are sorted: a long `in` list, or the filters of many statements.
namespace eplc::core {

/// -1 if it is not there, or is null.
template <class T, std::size_t N>
int position_among(Nullable<T> x, const T (&constants)[N]) {
  std::size_t first = 0;
  for (std::size_t count = N; count > 1; count -= count / 2)
    first += compare(constants[first + (count / 2)], x.value) <= 0 ? count / 2 : 0;
  return x.present && identical(constants[first], x.value) ? static_cast<int>(first) : -1;
}

template <class T, std::size_t N>
Boolean is_among(Nullable<T> x, const T (&constants)[N]) {
  return {position_among(x, constants) >= 0, x.present};
}

}  // namespace eplc::core
