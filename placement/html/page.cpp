#include <nlohmann/json.hpp>
#include <set>

#include "placement/html/html.h"
#include "placement/html/views.h"
#include "placement/system/quantity.h"
#include "targets/embedded.h"

namespace eplc::placement {
namespace html {
namespace {

constexpr std::size_t kColours = 6;
constexpr std::string_view kDocument = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style>
<header><h1>{0}</h1><p class=caption>{2}</p><div class=cards>{3}</div></header>
{4}</html>
)";

std::string page_title(const Page& page) {
  std::set<std::string> files;
  for (const ir::Statement& statement : page.graph.statements) {
    const std::string place = page.sources.cite(statement.where);
    files.insert(place.substr(0, place.rfind(':')));
  }
  if (files.size() > 3) return fmt::format("Plan for {} query files", files.size());
  return fmt::format("Plan for {}", fmt::join(files, ", "));
}

std::string verdict(const Page& page) {
  const Data& search = page.plan.at("search");
  const double gap = search.at("gap");
  return fmt::format("{} operators on {} nodes, placed {}: {}. Plan {}.", page.graph.nodes.size(),
                     page.chosen.at("nodes").size(), search.value("place", ""),
                     gap == 0 ? "proven best" : fmt::format("within {:.2g}% of the best", 100 * gap),
                     page.plan.value("id", ""));
}

Html card(std::string_view label, std::string_view figure, std::string_view remark) {
  return tag("<div class=card><span>{}</span><b>{}</b><small>{}</small></div>", label, figure, remark);
}

/// The node whose battery ends first, or without batteries the first node.
std::string weakest_node(const Page& page) {
  const Data& nodes = page.chosen.at("nodes");
  const auto life = [](const Data& node) { return node.value("battery_h", Data::object()).value("mean", HUGE_VAL); };
  auto weakest = nodes.begin();
  for (auto node = nodes.begin(); node != nodes.end(); ++node) weakest = life(*node) < life(*weakest) ? node : weakest;
  return weakest.key();
}

Html cards(const Page& page) {
  const std::string name = weakest_node(page);
  const Data& node = page.chosen.at("nodes").at(name);
  const auto range = [](const Data& interval, auto shown) {
    return fmt::format("{} to {}", shown(interval.at("low")), shown(interval.at("high")));
  };
  Html all;
  if (node.contains("battery_h")) {
    const Data& life = node.at("battery_h");
    const double raw_h = page.plan.at("baseline").at("nodes").at(name).at("battery_h").at("mean");
    all += card("Battery life of " + name, hours(life.at("mean")), range(life, hours));
    all += card("Against sending raw", fmt::format("{:.2f}×", life.value("mean", 0.0) / raw_h),
                "which lasts " + hours(raw_h));
  }
  all += card("Power of " + name, power(node.at("power_mw").at("mean")), range(node.at("power_mw"), power));
  const Data& outputs = page.chosen.at("outputs");
  const auto slowest = std::max_element(outputs.begin(), outputs.end(), [](const Data& a, const Data& b) {
    return a.at("latency_ms") < b.at("latency_ms");
  });
  if (slowest != outputs.end()) all += card("Longest latency", milliseconds(slowest->at("latency_ms")), slowest.key());
  return all;
}

Html notes_view(const Page& page) {
  constexpr std::size_t kNotesInSight = 8;
  const Data notes = page.plan.value("notes", Data::array());
  Html first;
  Html rest;
  for (std::size_t i = 0; i < notes.size(); ++i) {
    (i < kNotesInSight ? first : rest) += tag("<li>{}\n", notes[i].get<std::string>());
  }
  if (notes.empty()) return {};
  if (!rest.markup.empty()) {
    rest = tag("<details><summary>{} more</summary><ul>{}</ul></details>", notes.size() - kNotesInSight, rest);
  }
  return section("notes", "Notes", "", tag("<ul>{}</ul>{}", first, rest));
}

}  // namespace

const Data& Page::entry(ir::NodeId id) const { return chosen.at("operators").at(ir::index(id)); }

std::string line_anchor(ir::FileId file, std::uint32_t line) { return fmt::format("f{}-L{}", ir::index(file), line); }

std::string Page::anchor(ir::NodeId id) const {
  return line_anchor(graph[id].where.file, sources.position(graph[id].where).line);
}

std::string Page::tooltip(ir::NodeId id) const {
  const Data& op = entry(id);
  std::string tip = fmt::format("{} {} on {}, from {}", op.value("kind", ""), op.value("id", 0), op.value("node", ""),
                                op.value("source", ""));
  if (op.value("rows_per_s", 0.0) > 0)
    tip += fmt::format("\nrows: {}, {}", pace(op.at("rows_per_s")), op.value("basis", ""));
  return tip;
}

std::string Page::colour(const std::string& node) const {
  const Data& nodes = chosen.at("nodes");
  return fmt::format("c{}", std::distance(nodes.begin(), nodes.find(node)) % kColours);
}

Html Page::badge(const std::string& node) const { return tag("<span class='node {}'>{}</span>", colour(node), node); }

std::string Page::title(const std::string& node) const {
  const int count = chosen.at("nodes").at(node).value("count", 1);
  return count > 1 ? fmt::format("{} × {}", node, count) : node;
}

std::string power(double mw) { return show(mw, Dimension::power); }
std::string hours(double h) { return show(h * 3600, Dimension::duration); }
std::string milliseconds(double ms) { return show(ms / 1000, Dimension::duration); }
std::string bytes(double count) { return show(count, Dimension::size); }

std::string pace(double per_s) {
  if (per_s <= 0) return "never";
  if (per_s < 0.5) return "every " + show(1 / per_s, Dimension::duration);
  return per_s < 100 ? fmt::format("{:.3g} /s", per_s) : fmt::format("{:.0f} /s", per_s);
}

std::string describe_link(const Data& link) {
  const double batch_ms = link.at("batch_ms");
  return fmt::format("{} · {} · {}", link.value("type", ""), show(link.at("bytes_per_s"), Dimension::bandwidth),
                     batch_ms > 0 ? "held up to " + milliseconds(batch_ms) : "relayed at once");
}

}  // namespace html

std::string to_html(const std::string& json, const ir::Graph& graph, const ir::Sources& sources) {
  using namespace html;
  const Data plan = Data::parse(json);
  const Page page{plan, plan.at("chosen"), graph, sources};
  Html body;
  for (const auto view : {graph_view, shedding_view, battery_view, energy_view, pareto_view, resources_view,
                          rejected_view, notes_view, query_view, figures_view}) {
    body += view(page);
  }
  const Html style{std::string(targets::embedded_file("targets/report/plan.css").value())};
  return tag(kDocument, page_title(page), style, verdict(page), cards(page), body).markup;
}

}  // namespace eplc::placement
