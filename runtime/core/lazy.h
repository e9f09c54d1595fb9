#pragma once

#include "runtime/core/scalar/logic.h"
#include "runtime/core/scalar/null.h"

// `and`, `or` and `coalesce` whose later operands must not run unless they are needed: `n != 0 and x % n = 1`.
namespace eplc::core {

template <class... Rest>
EPLC_INLINE Boolean and_then(Boolean first, Rest&&... rest) {
  ((first = first.present && !first.value ? first : first && rest()), ...);
  return first;
}

template <class... Rest>
EPLC_INLINE Boolean or_else(Boolean first, Rest&&... rest) {
  ((first = holds(first) ? first : first || rest()), ...);
  return first;
}

template <class Value, class... Rest>
EPLC_INLINE Value unless_null(Value first, Rest&&... rest) {
  ((first.present ? void() : void(first = rest())), ...);
  return first;
}

}  // namespace eplc::core
