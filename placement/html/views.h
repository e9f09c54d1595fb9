#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "ir/graph.h"
#include "ir/source.h"
#include "placement/html/markup.h"

// The parts of the page, a file for each.
namespace eplc::placement::html {

using Data = nlohmann::ordered_json;

struct Page {
  /// `plan.json`, and its member `chosen`.
  const Data& plan;
  const Data& chosen;
  const ir::Graph& graph;
  const ir::Sources& sources;

  /// The entry of `chosen.operators`.
  const Data& entry(ir::NodeId id) const;
  /// The id of the element that shows the operator's line.
  std::string anchor(ir::NodeId id) const;
  /// What a pointer over the operator shows.
  std::string tooltip(ir::NodeId id) const;
  /// The class that gives a node its colour.
  std::string colour(const std::string& node) const;
  Html badge(const std::string& node) const;
  /// `sensor × 1000`.
  std::string title(const std::string& node) const;
};

std::string line_anchor(ir::FileId file, std::uint32_t line);

std::string power(double mw);
std::string hours(double h);
std::string milliseconds(double ms);
std::string bytes(double count);
/// `12.5 /s`, or `every 2 min`.
std::string pace(double per_s);
/// `ble · 0.2 B/s · held up to 120 s`.
std::string describe_link(const Data& link);

/// A label over a bar that is filled to that share.
Html meter(std::string_view label, double share);

Html graph_view(const Page& page);
Html battery_view(const Page& page);
Html energy_view(const Page& page);
Html pareto_view(const Page& page);
Html resources_view(const Page& page);
Html shedding_view(const Page& page);
Html rejected_view(const Page& page);
Html query_view(const Page& page);
Html figures_view(const Page& page);

}  // namespace eplc::placement::html
