#include "ir/quality.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "ir/diagnostics.h"

namespace eplc::ir {
namespace {

constexpr double kLargestOnCurve = 1e18;

/// What is wrong with a curve of any kind; empty if nothing is.
std::string fault_of_points(const std::vector<CurvePoint>& points) {
  const auto is_in_range = [](CurvePoint point) {
    return std::abs(point.at) <= kLargestOnCurve && point.quality >= 0 && point.quality <= kLargestOnCurve;
  };
  if (points.size() < 2 || points.size() > kMostCurvePoints)
    return fmt::format("have 2 to {} points", kMostCurvePoints);
  if (!std::ranges::all_of(points, is_in_range)) return "have no quality below 0, and no number beyond 1e18";
  if (std::ranges::adjacent_find(points, std::greater_equal(), &CurvePoint::at) != points.end())
    return "list its points in rising order";
  return std::ranges::max(points, {}, &CurvePoint::quality).quality > 0 ? "" : "have a quality above 0 somewhere";
}

std::string fault_of_delay(const std::vector<CurvePoint>& points) {
  if (points.front().at < 0) return "have no delay below 0";
  if (!std::ranges::is_sorted(points, std::greater(), &CurvePoint::quality)) return "never rise";
  return points.back().quality < points.front().quality ? "" : "fall somewhere";
}

std::string fault_of_loss(const std::vector<CurvePoint>& points) {
  if (points.front().at < 0 || points.back().at > 1) return "give the share that is lost from 0 to 1";
  return std::ranges::is_sorted(points, std::greater(), &CurvePoint::quality) ? "" : "never rise";
}

}  // namespace

void check_quality(const Quality& quality, Diagnostics& diagnostics) {
  const auto check = [&](std::string_view name, const Curve& curve, auto fault_of_kind) {
    if (curve.points.empty()) return;
    std::string fault = fault_of_points(curve.points);
    if (fault.empty()) fault = fault_of_kind(curve.points);
    if (!fault.empty()) diagnostics.error(curve.where, fmt::format("a '{}' curve must {}", name, fault));
  };
  check("delay", quality.delay, fault_of_delay);
  check("loss", quality.loss, fault_of_loss);
  check("value", quality.value, [](const auto& /*any*/) { return std::string(); });
  if (quality.delay.points.empty() && quality.loss.points.empty() && quality.value.points.empty()) {
    diagnostics.error(quality.where, "a quality needs a curve", "give one by 'delay', 'loss' or 'value'");
  } else if (quality.value.points.empty() != quality.field.empty()) {
    diagnostics.error(quality.where, "a 'value' curve and a 'field' go together",
                      "the curve says what each value of the field is worth");
  }
}

}  // namespace eplc::ir
