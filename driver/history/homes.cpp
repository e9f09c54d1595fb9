#include "driver/history/homes.h"

#include <fmt/core.h>

#include "placement/system/setting.h"

namespace eplc::driver {
namespace {

using placement::DeviceId;
using placement::System;

/// Changes of a table are rare, whatever `*` says of the streams.
constexpr double kTableRateHz = 1e-3;

/// The last node that names a history, or else that of the catalogue, or else the last that delivers results.
std::optional<DeviceId> default_home(const System& system) {
  for (DeviceId node = system.size(); node-- > 0;) {
    if (member_of(system[node].wiring, "history") != nullptr) return node;
  }
  if (system.catalogue) return system.catalogue;
  std::optional<DeviceId> home;
  for (const auto& output : system.outputs) home = std::max(home, output.value.to);
  return home;
}

void check_has_files(const System& system, std::optional<DeviceId> home, const ir::Node& node, const std::string& hint,
                     ir::Diagnostics& diagnostics) {
  if (home && is_microcontroller(system[*home].profile))
    diagnostics.error(node.where, fmt::format("this needs a file, and {} is a microcontroller", system[*home].name),
                      hint);
}

void check_address(const System& system, const ir::Source& source, ir::Diagnostics& diagnostics) {
  for (const auto& entry : system.sources) {
    const bool applies = entry.name == source.name || (entry.name == placement::kDefaultEntry && !source.loading);
    const placement::Json* read = applies ? member_of(entry.value.wiring, "read") : nullptr;
    if (read == nullptr) continue;
    if ((read->text.starts_with("sqlite:") || read->text.starts_with("history:")) != source.loading.has_value())
      diagnostics.error(read->where, "tables with @Load, and only they, are read from sqlite: or history:");
  }
}

void refuse_revisions(const System& system, const ir::Node& node, ir::Diagnostics& diagnostics) {
  if (system.history_s)
    diagnostics.error(node.where, "stored rows cannot be revised",
                      "drop this, or the \"history\" at the top of the system file");
}

void house_table(const ir::Node& node, const std::string& name, System& system, std::optional<DeviceId> home,
                 ir::Diagnostics& diagnostics) {
  placement::SourceEntry& entry = placement::entry_named(system.sources, name);
  if (!entry.at) entry.at = home;
  if (!entry.rate_hz) entry.rate_hz = kTableRateHz;
  if (system.per_device || (entry.at && system[*entry.at].count > 1)) {
    diagnostics.error(node.where, "a table cannot be loaded for each device of a fleet",
                      "read it at one node, without 'per_device'");
  }
  check_has_files(system, entry.at, node, fmt::format(R"(add "{}": {{ "at": NODE }} to the sources)", name),
                  diagnostics);
  refuse_revisions(system, node, diagnostics);
}

void house_kept_stream(const ir::Node& node, const std::string& name, System& system, std::optional<DeviceId> home,
                       ir::Diagnostics& diagnostics) {
  placement::OutputEntry& entry = placement::entry_named(system.outputs, name);
  if (!entry.to) entry.to = home;
  check_has_files(system, entry.to, node, fmt::format(R"(add "{}": {{ "to": NODE }} to the outputs)", name),
                  diagnostics);
  refuse_revisions(system, node, diagnostics);
}

}  // namespace

void house_stores(const ir::Graph& graph, System& system, ir::Diagnostics& diagnostics) {
  const std::optional<DeviceId> home = default_home(system);
  for (const ir::Node& node : graph.nodes) {
    if (const auto* source = std::get_if<ir::Source>(&node.op)) {
      check_address(system, *source, diagnostics);
      if (source->loading) house_table(node, source->name, system, home, diagnostics);
    }
    if (const auto* sink = std::get_if<ir::Sink>(&node.op); sink != nullptr && sink->keeping)
      house_kept_stream(node, sink->name, system, home, diagnostics);
  }
}

}  // namespace eplc::driver
