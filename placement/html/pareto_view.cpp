// Power against latency: the front, and the other plans that the report lists.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "placement/html/views.h"
#include "placement/system/quantity.h"

namespace eplc::placement::html {
namespace {

constexpr double kPlotLeft = 80;
constexpr double kPlotRight = 1030;
constexpr double kPlotTop = 24;
constexpr double kPlotBottom = 290;
constexpr std::size_t kMostDots = 500;

struct Dot {
  double latency_s = 0;
  double power_mw = 0;
  const char* style = "";
  std::string tip;
  /// Written beside it, if not empty.
  std::string label;
};

bool has_batteries(const Page& page) {
  return std::ranges::any_of(page.chosen.at("nodes"), [](const Data& node) { return node.contains("battery_h"); });
}

Dot dot_of(const Page& page, const Data& plan, const char* style, std::string label = {}) {
  Dot dot{.style = style, .tip = plan.value("rejected", label), .label = std::move(label)};
  const bool batteries_only = has_batteries(page);
  for (const Data& output : plan.at("outputs"))
    dot.latency_s = std::max(dot.latency_s, output.value("latency_ms", 0.0) / 1000);
  for (const Data& node : plan.at("nodes")) {
    if (node.contains("battery_h") || !batteries_only)
      dot.power_mw += node.at("power_mw").value("mean", 0.0) * node.value("count", 1.0);
  }
  return dot;
}

std::vector<Dot> front_of(const Page& page) {
  std::vector<Dot> front;
  for (const Data& point : page.plan.value("pareto", Data::array())) {
    front.push_back({point.value("latency_ms", 0.0) / 1000,
                     point.value(has_batteries(page) ? "battery_mw" : "power_mw", 0.0), "front",
                     point.value("layout", "")});
  }
  std::ranges::sort(front, {}, [](const Dot& dot) { return std::pair(dot.latency_s, dot.power_mw); });
  return front;
}

/// The least power within each latency.
Html staircase(const std::vector<Dot>& front, const Axis& x, const Axis& y) {
  if (front.empty()) return {};
  double least = front.front().power_mw;
  std::string path = fmt::format("M{:.1f} {:.1f}", x.at(front.front().latency_s), y.at(least));
  for (const Dot& dot : front) {
    least = std::min(least, dot.power_mw);
    path += fmt::format("H{:.1f}V{:.1f}", x.at(dot.latency_s), y.at(least));
  }
  return tag("<path class=steps d='{}H{}'/>\n", path, kPlotRight);
}

Html grid(const Axis& x, const Axis& y) {
  Html lines;
  for (const double tick : x.ticks(round_durations())) {
    lines += tag("<path class=grid d='M{0:.1f} {1}V{2}'/><text class='soft mid' x={0:.1f} y={3}>{4}</text>\n",
                 x.at(tick), kPlotTop, kPlotBottom, kPlotBottom + 16, milliseconds(1000 * tick));
  }
  for (const double tick : y.ticks(round_numbers())) {
    lines += tag("<path class=grid d='M{1} {0:.1f}H{2}'/><text class='soft end' x={3} y={0:.1f} dy=4>{4}</text>\n",
                 y.at(tick), kPlotLeft, kPlotRight, kPlotLeft - 8, power(tick));
  }
  return lines;
}

Html mark(const Dot& dot, const Axis& x, const Axis& y) {
  const double across = x.at(dot.latency_s);
  const bool is_ours = dot.style == std::string_view("ours");
  // The axis has no zero.
  const std::string words = dot.label.empty() && dot.latency_s == 0 ? "0 ms" : dot.label;
  const Html label = tag("<text class='halo kind mid' y={}>{}</text>", is_ours ? 22 : -11, words);
  return tag("<g class={} transform='translate({:.1f} {:.1f})'><title>{}, {}: {}</title><circle r={} />{}</g>\n",
             dot.style, across, y.at(dot.power_mw), power(dot.power_mw), milliseconds(1000 * dot.latency_s), dot.tip,
             is_ours ? 7 : 4, words.empty() ? Html() : label);
}

Html plot(const Page& page) {
  const std::vector<Dot> front = front_of(page);
  std::vector<Dot> dots;
  for (const Data& plan : page.plan.at("alternatives")) {
    if (dots.size() < kMostDots) dots.push_back(dot_of(page, plan, plan.value("feasible", true) ? "other" : "failed"));
  }
  dots.insert(dots.end(), front.begin(), front.end());
  dots.push_back(dot_of(page, page.plan.at("baseline"), "raw", "sending raw"));
  dots.push_back(dot_of(page, page.chosen, "ours", "this plan"));
  std::vector<double> latencies;
  std::vector<double> powers;
  for (const Dot& dot : dots) {
    latencies.push_back(dot.latency_s);
    powers.push_back(dot.power_mw);
  }
  const Axis x(latencies, kPlotLeft, kPlotRight);
  const Axis y(powers, kPlotBottom, kPlotTop);
  Html marks = grid(x, y) + staircase(front, x, y);
  for (const Dot& dot : dots) marks += mark(dot, x, y);
  return tag(
      "<div class=wide><svg viewBox='0 0 1050 330' role=img aria-label='Power against latency'>"
      "<text class=soft y=12>{}</text><text class='soft end' x={} y=326>longest latency</text>\n{}</svg></div>\n",
      has_batteries(page) ? "power from all batteries" : "power of all nodes", kPlotRight, marks);
}

Html front_table(const Page& page) {
  std::vector<Row> rows;
  for (const Data& point : page.plan.value("pareto", Data::array())) {
    rows.push_back({tag(point.value("chosen", false) ? "<b>{}</b> (this plan)" : "{}", point.value("layout", "")),
                    text(milliseconds(point.value("latency_ms", 0.0))), text(power(point.value("battery_mw", 0.0))),
                    text(power(point.value("power_mw", 0.0))),
                    text(show(point.value("bytes_per_s", 0.0), Dimension::bandwidth)),
                    tag("{:.3g}", point.value("money_per_month", 0.0))});
  }
  if (rows.empty()) return {};
  return tag("<details><summary>The plans on the front</summary>{}</details>",
             table({"operators", ">latency", ">from batteries", ">all power", ">traffic", ">money a month"}, rows));
}

}  // namespace

Html pareto_view(const Page& page) {
  return section(
      "pareto", "Power against latency",
      "The line is the Pareto front: the least power that was found for each latency. Grey dots are feasible "
      "plans that lost, and rings are plans that break a limit.",
      plot(page) + front_table(page));
}

}  // namespace eplc::placement::html
