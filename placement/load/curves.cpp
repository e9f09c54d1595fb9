#include "placement/load/curves.h"

#include <algorithm>
#include <cmath>

#include "placement/system/setting.h"

namespace eplc::placement {
namespace {

using Points = std::vector<ir::CurvePoint>;

bool has_curve(const ir::Quality& quality) {
  return !quality.delay.points.empty() || !quality.loss.points.empty() || !quality.value.points.empty();
}

/// A sink that keeps history goes with it. A stream that is kept has none, and is kept whole.
const std::string* output_of_statement(const ir::Graph& graph, ir::StatementId statement) {
  for (const ir::Node& node : graph.nodes) {
    const auto* sink = std::get_if<ir::Sink>(&node.op);
    if (sink != nullptr && node.statement == statement && !sink->keeping) return &sink->name;
  }
  return nullptr;
}

/// A linear program needs prices that rise, so a dent in the curve is bridged by a straight line.
std::vector<LossStep> steps_by_loss(const Points& points) {
  std::vector<LossStep> steps;
  ir::CurvePoint last{0, points.front().quality};
  for (const ir::CurvePoint point : points) {
    if (point.at == 0) continue;
    double share = point.at - last.at;
    double fall = last.quality - point.quality;
    for (; !steps.empty() && steps.back().price >= fall / share; steps.pop_back()) {
      fall += steps.back().price * steps.back().share;
      share += steps.back().share;
    }
    steps.push_back({share, fall / share});
    last = point;
  }
  return steps;
}

/// It takes the values to be spread evenly over the curve.
std::vector<LossStep> steps_by_value(const Points& points) {
  constexpr int kSlices = 8;
  const double whole = points.back().at - points.front().at;
  std::vector<LossStep> steps;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const int slices = points[i].quality == points[i - 1].quality ? 1 : kSlices;
    for (int slice = 0; slice < slices; ++slice) {
      steps.push_back({(points[i].at - points[i - 1].at) / whole / slices,
                       std::lerp(points[i - 1].quality, points[i].quality, (slice + 0.5) / slices)});
    }
  }
  std::ranges::stable_sort(steps, {}, &LossStep::price);
  return steps;
}

}  // namespace

std::optional<ir::Quality> quality_of(const ir::Graph& graph, const System& system, ir::NodeId sink) {
  const std::string* output = output_of_statement(graph, graph[sink].statement);
  if (output == nullptr) return std::nullopt;
  const std::string& name = *output;
  const auto entry = std::ranges::find(system.outputs, name, &Named<OutputEntry>::name);
  std::optional<ir::Quality> quality = graph.statements[graph[sink].statement].quality;
  if (!quality || (entry != system.outputs.end() && entry->value.quality))
    quality = setting(system.outputs, name, &OutputEntry::quality);
  return quality && has_curve(*quality) ? quality : std::nullopt;
}

/// The end of its level start; or, if it falls from the first, where it has lost a tenth.
std::optional<double> tolerated_delay(const ir::Quality& quality) {
  const Points& points = quality.delay.points;
  if (points.empty()) return std::nullopt;
  const auto first_below = [&](double level) {
    return std::ranges::find_if(points, [&](ir::CurvePoint point) { return point.quality < level; });
  };
  if (const double knee = (first_below(points.front().quality) - 1)->at; knee > 0) return knee;
  const double level = 0.9 * points.front().quality;
  const auto after = first_below(level);
  if (after == points.end()) return points.back().at;
  return std::lerp(after[-1].at, after->at, (after[-1].quality - level) / (after[-1].quality - after->quality));
}

std::vector<LossStep> loss_steps(const ir::Quality& quality) {
  if (!quality.loss.points.empty()) return steps_by_loss(quality.loss.points);
  if (!quality.value.points.empty()) return steps_by_value(quality.value.points);
  return {{1, quality.delay.points.front().quality}};
}

}  // namespace eplc::placement
