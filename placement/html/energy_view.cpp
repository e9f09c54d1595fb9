// Battery life and power, each against sending raw.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "placement/html/views.h"

namespace eplc::placement::html {
namespace {

constexpr double kRangeBegin = 100;
constexpr double kRangeEnd = 800;

std::vector<std::string> battery_nodes(const Page& page) {
  std::vector<std::string> names;
  for (const auto& node : page.chosen.at("nodes").items()) {
    if (node.value().contains("battery_h")) names.push_back(node.key());
  }
  return names;
}

Html life_range(const Axis& axis, int y, std::string_view label, const Data& life, std::string_view style) {
  const auto at = [&](const char* key) { return axis.at(3600 * life.value(key, 0.0)); };
  return tag(
      "<g class={0} transform='translate(0 {1})'><text y=5>{2}</text><path class=range d='M{3:.1f} 0H{4:.1f}'/>"
      "<circle cx={5:.1f} r=6 /><text x={6} y=5><tspan class=kind>{7}</tspan><tspan class=soft dx=8>{8} to {9}</tspan>"
      "</text></g>\n",
      style, y, label, at("low"), at("high"), at("mean"), kRangeEnd + 10, hours(life.at("mean")), hours(life.at("low")),
      hours(life.at("high")));
}

Html life_chart(const Page& page, const std::string& node) {
  const Data& life = page.chosen.at("nodes").at(node).at("battery_h");
  const Data& raw = page.plan.at("baseline").at("nodes").at(node).at("battery_h");
  const double required_h = page.plan.at("profiles").at(node).value("min_life_h", 0.0);
  std::vector<double> seconds{3600 * required_h};
  for (const Data& interval : {life, raw}) {
    for (const double h : interval) seconds.push_back(3600 * h);
  }
  const Axis axis(seconds, kRangeBegin, kRangeEnd);
  Html marks;
  for (const double tick : axis.ticks(round_durations())) {
    marks += tag("<path class=grid d='M{0:.1f} 16V76'/><text class='soft mid' x={0:.1f} y=92>{1}</text>", axis.at(tick),
                 hours(tick / 3600));
  }
  if (required_h > 0) {
    marks += tag("<path class=limit d='M{0:.1f} 16V76'/><text class='limit mid' x={0:.1f} y=11>required: {1}</text>",
                 axis.at(3600 * required_h), hours(required_h));
  }
  return tag(
      "<h3>{}</h3><div class=wide><svg viewBox='0 0 1050 98' role=img aria-label='Battery life'>{}\n{}{}</svg></div>\n",
      page.badge(node), marks, life_range(axis, 32, "this plan", life, "ours"),
      life_range(axis, 60, "sending raw", raw, "raw"));
}

Html power_bar(std::string_view label, const Data& node, double full_mw) {
  Html parts;
  for (const auto& part : node.at("parts_mw").items()) {
    const double mw = part.value();
    if (mw > 0)
      parts +=
          tag("<i class={0} style='width:{1:.2f}%' title='{0}: {2}'></i>", part.key(), 100 * mw / full_mw, power(mw));
  }
  return tag("<div class=bar><span>{}</span><div>{}</div><b>{}</b></div>\n", label, parts,
             power(node.at("power_mw").at("mean")));
}

Html power_chart(const Page& page, const std::string& name) {
  const Data& node = page.chosen.at("nodes").at(name);
  const Data& raw = page.plan.at("baseline").at("nodes").at(name);
  const double full_mw = std::max(node.at("power_mw").value("mean", 0.0), raw.at("power_mw").value("mean", 0.0));
  Html key;
  for (const auto& part : node.at("parts_mw").items()) {
    const double raw_mw = raw.at("parts_mw").at(part.key());
    if (part.value() == 0 && raw_mw == 0) continue;
    key += tag("<div><span><i class={0}></i>{0}</span><b>{1}</b><small>raw {2}</small></div>", part.key(),
               power(part.value()), power(raw_mw));
  }
  return tag("<h3>{}</h3>{}{}<div class=key>{}</div>\n", page.badge(name), power_bar("this plan", node, full_mw),
             power_bar("sending raw", raw, full_mw), key);
}

}  // namespace

Html battery_view(const Page& page) {
  Html charts;
  for (const std::string& node : battery_nodes(page)) charts += life_chart(page, node);
  return section("battery", "Battery life",
                 "Modelled. A bar runs from every figure and assumption at its worst to every one at its best.",
                 charts);
}

Html energy_view(const Page& page) {
  const std::vector<std::string> on_battery = battery_nodes(page);
  Html first;
  Html others;
  for (const auto& node : page.chosen.at("nodes").items()) {
    const bool matters = on_battery.empty() || std::ranges::find(on_battery, node.key()) != on_battery.end();
    (matters ? first : others) += power_chart(page, node.key());
  }
  if (!others.markup.empty()) first += tag("<details><summary>Nodes on mains power</summary>{}</details>", others);
  return section("energy", "Where the energy goes", "Mean power of one device.", first);
}

}  // namespace eplc::placement::html
