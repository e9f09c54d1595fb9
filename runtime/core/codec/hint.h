#pragma once

#include <cstdint>

#include "runtime/core/codec/grid.h"

namespace eplc::core::codec {

/// What the compiler knows of a column. A value that contradicts it costs bits, and still arrives.
struct Hint {
  /// It tells apart the things that the other columns describe.
  bool key = false;
  /// Its values are on `grid`, or may be moved there.
  bool has_grid = false;
  Grid grid = {};
  /// Where its values usually lie; nothing is known unless `least < most`.
  double least = 0;
  double most = 0;
};

inline constexpr Hint kNoHint{};

}  // namespace eplc::core::codec
