#include "placement/search/plane.h"

#include <algorithm>

namespace eplc::placement {
namespace {

/// Beyond any load.
constexpr double kFar = 1e15;
constexpr double kClose = 1 + 1e-6;

/// The steepest chord from 0 that it finds to where `rise` is at least `room`. By concavity, a chord reaches `room`
/// no sooner than the function does, so each step is safe.
double steepest_chord(const std::function<double(double)>& rise, double room) {
  constexpr int kMostSteps = 16;
  constexpr double kLeap = 256;
  double end = kFar;
  double height = rise(end);
  for (int step = 0; step < kMostSteps && height > room * kClose; ++step) {
    double nearer = end * (room / height);
    double lower = rise(nearer);
    if (lower / nearer <= height / end * kClose) break;
    if (const double leapt = lower > room * kClose ? rise(nearer / kLeap) : 0; leapt >= room) {
      nearer /= kLeap;
      lower = leapt;
    }
    end = nearer;
    height = lower;
  }
  return std::max(height / end, 0.0);
}

}  // namespace

Plane plane_under(const std::function<double(const Amounts&)>& function, const Amounts& least,
                  std::span<const std::uint32_t> axes, double ceiling) {
  const double base = function(least);
  // With less room than this, rounding would decide the slopes.
  const double room = std::max(ceiling - base, 1e-6 * base);
  Plane plane{base, Amounts(least.size())};
  Amounts load = least;
  for (const std::uint32_t axis : axes) {
    const auto rise = [&](double more) {
      load[axis] = least[axis] + more;
      return function(load) - base;
    };
    plane.slopes[axis] = room > 0 ? steepest_chord(rise, room) : 0;
    plane.constant -= plane.slopes[axis] * least[axis];
    load[axis] = least[axis];
  }
  return plane;
}

}  // namespace eplc::placement
