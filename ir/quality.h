#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/ids.h"
#include "ir/source.h"

// Aurora's quality curves, by which an output allows its input to be shed, and the operator that sheds it.
namespace eplc::ir {

class Diagnostics;

struct CurvePoint {
  double at = 0;
  double quality = 0;

  bool operator==(const CurvePoint&) const = default;
};

/// Straight lines between its points, and level beyond them. It has none if it was not declared.
struct Curve {
  std::vector<CurvePoint> points;
  Span where;
};

/// What an output's results are worth.
struct Quality {
  /// By the seconds that they take, by the share of their input that is lost, and by the value of `field`.
  Curve delay;
  Curve loss;
  Curve value;
  std::string field;
  std::uint32_t seed = 0;
  Span where;
};

inline constexpr std::size_t kMostCurvePoints = 64;

/// Reports curves that make no sense.
void check_quality(const Quality& quality, Diagnostics& diagnostics);

/// A drop: passes a share of its rows, which the outside may change. Each delivery to it is one inserted row.
struct Shed {
  /// Among the drops of the whole plan.
  std::uint32_t number = 0;
  /// The share until it is told another.
  double keep = 1;
  std::uint64_t seed = 0;
  /// A double. With it, the rows go first that `worth` puts lowest; without it, any.
  std::optional<ExprId> value;
  std::vector<CurvePoint> worth;
};

}  // namespace eplc::ir
