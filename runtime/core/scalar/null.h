#pragma once

#include "runtime/core/env.h"
#include "runtime/core/value.h"

// How a scalar function comes to give null.
namespace eplc::core {

/// Without a branch.
template <class... T>
EPLC_INLINE bool all_present(const Nullable<T>&... operands) {
  return (static_cast<int>(operands.present) & ...) != 0;
}

/// Fails the row, and gives a null to return.
template <class Result>
Result bad_argument(Env& env) {
  env.fail(EPLC_LOSS_BAD_ARGUMENT);
  return {};
}

}  // namespace eplc::core
