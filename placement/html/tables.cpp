#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "placement/html/views.h"
#include "placement/system/quantity.h"

namespace eplc::placement::html {
namespace {

constexpr std::size_t kRowsInSight = 12;
constexpr std::size_t kMostRejected = 500;
constexpr std::size_t kLongestLayout = 160;

Html percent(double share) {
  return meter(share > 0 && share < 1e-4 ? "<0.01%" : fmt::format("{:.3g}%", 100 * share), share);
}

Html memory(double used, double limit) {
  return used > 0 && limit > 0 ? meter(bytes(used) + " of " + bytes(limit), used / limit) : Html();
}

/// The first rows, and the rest folded away.
Html long_table(const std::vector<std::string_view>& headings, const std::vector<Row>& rows) {
  if (rows.size() <= kRowsInSight) return table(headings, rows);
  const auto fold = rows.begin() + kRowsInSight;
  return tag("{}<details><summary>{} more</summary>{}</details>", table(headings, {rows.begin(), fold}),
             rows.size() - kRowsInSight, table(headings, {fold, rows.end()}));
}

Html nodes_table(const Page& page) {
  std::vector<Row> rows;
  for (const auto& entry : page.chosen.at("nodes").items()) {
    const Data& node = entry.value();
    const Data& profile = page.plan.at("profiles").at(entry.key());
    const double per_event = node.value("instructions_per_event", 0.0);
    rows.push_back(
        {page.badge(entry.key()), tag("{}", node.value("count", 1)),
         memory(node.at("ram_bytes"), profile.at("ram_limit_bytes")),
         memory(node.value("flash_bytes", 0.0), profile.value("flash_limit_bytes", 0.0)),
         per_event > 0 ? tag("{:.0f} <small>{}</small>", per_event, node.value("instructions_basis", "")) : Html(),
         percent(node.at("cpu_load"))});
  }
  return table({"node", ">devices", ">RAM", ">flash", ">instructions an event", ">processor"}, rows);
}

Html links_table(const Page& page) {
  std::vector<Row> rows;
  for (const Data& link : page.chosen.at("links")) {
    rows.push_back({tag("<span>{} → {}</span>", page.badge(link.at("from")), page.badge(link.at("to"))),
                    text(link.value("type", "")), text(link.value("codec", "")),
                    text(link.at("batch_ms") > 0 ? milliseconds(link.at("batch_ms")) : "relay"),
                    text(show(link.at("bytes_per_s"), Dimension::bandwidth)), text(pace(link.at("frames_per_s"))),
                    percent(link.value("load", 0.0))});
  }
  return table({"link", "type", "codec", ">batch", ">traffic", ">frames", ">load"}, rows);
}

Html outputs_table(const Page& page) {
  std::vector<Row> rows;
  for (const auto& entry : page.chosen.at("outputs").items()) {
    const Data& output = entry.value();
    const double limit_ms = output.value("max_latency_ms", 0.0);
    const double latency_ms = output.at("latency_ms");
    rows.push_back({text(entry.key()), page.badge(output.at("node")),
                    limit_ms > 0
                        ? meter(milliseconds(latency_ms) + " of " + milliseconds(limit_ms), latency_ms / limit_ms)
                        : text(milliseconds(latency_ms))});
  }
  return long_table({"output", "due at", ">latency"}, rows);
}

Row rejected_row(const Data& plan) {
  std::string layout = plan.value("layout", "");
  if (layout.size() > kLongestLayout) layout = layout.substr(0, layout.rfind(' ', kLongestLayout)) + " …";
  std::vector<std::string> batches;
  for (const Data& link : plan.at("links"))
    batches.push_back(link.at("batch_ms") > 0 ? milliseconds(link.at("batch_ms")) : "relay");
  double life_h = INFINITY;
  for (const Data& node : plan.at("nodes"))
    life_h = std::min(life_h, node.value("battery_h", Data::object()).value("mean", life_h));
  const char* fate = !plan.value("feasible", true) ? "infeasible" : plan.value("tie", false) ? "tie" : "feasible";
  return {text(layout), tag(batches.size() > 3 ? "{}" : "<span>{}</span>", fmt::format("{}", fmt::join(batches, ", "))),
          text(std::isinf(life_h) ? "" : hours(life_h)), tag("<span class={0}>{0}</span>", fate),
          text(plan.value("rejected", ""))};
}

/// A key of `figures` ends in its unit: `ble_tail_mw`.
Row figure_row(const std::string& key, const Data& figure) {
  const std::size_t unit = key.rfind('_');
  const Dimension dimension = key.ends_with("_mw")   ? Dimension::power
                              : key.ends_with("_mj") ? Dimension::energy
                                                     : Dimension::duration;
  std::string name = key.substr(0, unit);
  std::ranges::replace(name, '_', ' ');
  const auto shown = [&](const char* end) { return show(figure.at(end), dimension); };
  return {tag("<span>{}</span>", name), text(shown("mean")),
          text(figure.at("low") == figure.at("high") ? "" : shown("low") + " to " + shown("high")),
          tag("<span class={0}>{0}</span>", figure.value("basis", "")), text(figure.value("source", ""))};
}

}  // namespace

Html meter(std::string_view label, double share) {
  return tag("{}<span class=meter><i style='width:{:.1f}%'></i></span>", label, 100 * std::min(share, 1.0));
}

Html resources_view(const Page& page) {
  return section("resources", "Nodes, links and outputs", "",
                 nodes_table(page) + links_table(page) + outputs_table(page));
}

Html rejected_view(const Page& page) {
  const Data& alternatives = page.plan.at("alternatives");
  std::vector<Row> rows;
  for (std::size_t i = 0; i < std::min(alternatives.size(), kMostRejected); ++i)
    rows.push_back(rejected_row(alternatives[i]));
  return section("rejected", "Rejected plans",
                 rows.size() < alternatives.size()
                     ? fmt::format("The first {} of the {} in plan.json.", rows.size(), alternatives.size())
                     : "",
                 long_table({"operators", "batches", ">battery", "fate", "why not"}, rows));
}

Html figures_view(const Page& page) {
  Html all;
  for (const auto& node : page.plan.at("profiles").items()) {
    std::vector<Row> rows;
    int assumed = 0;
    for (const auto& figure : node.value().at("figures").items()) {
      rows.push_back(figure_row(figure.key(), figure.value()));
      assumed += figure.value().at("basis") == "assumed" ? 1 : 0;
    }
    all += tag("<details><summary>{} {}: {} of {} figures are assumed</summary>{}</details>\n", page.badge(node.key()),
               node.value().value("profile", ""), assumed, rows.size(),
               table({"figure", ">value", ">range", "basis", "source"}, rows));
  }
  return section("figures", "What the prices rest on", "", all);
}

}  // namespace eplc::placement::html
