#include "placement/fleet/fleet.h"

#include <fmt/core.h>

#include <algorithm>

#include "placement/fleet/rewrites.h"
#include "placement/system/setting.h"

namespace eplc::placement {
namespace {

/// What a microcontroller provides for a key that is text, unless its `length` is declared.
constexpr std::uint32_t kKeyBytes = 64;

/// The columns that hold the key on every edge that has them.
ir::ColumnSet copies_of(const Keying& keying, const ir::Graph& graph) {
  const ir::Partitioning partitioning = ir::partition_by(graph, keying.in(graph));
  ir::ColumnSet copies;
  for (const ir::ColumnSet& keys : partitioning.key_columns) copies.insert(keys.begin(), keys.end());
  for (const ir::NodeId id : graph.nodes.ids()) {
    for (const ir::ColumnId column : graph[id].output) {
      if (!partitioning.key_columns[id].contains(column)) copies.erase(column);
    }
  }
  return copies;
}

class FleetFinder {
 public:
  FleetFinder(const ir::Graph& graph, const System& system, ir::Diagnostics& diagnostics)
      : graph_(graph), system_(system), diagnostics_(diagnostics) {}

  Fleet run() {
    for (const ir::Node& node : graph_.nodes) {
      const auto* source = std::get_if<ir::Source>(&node.op);
      const auto home = source != nullptr ? setting(system_.sources, source->name, &SourceEntry::at) : std::nullopt;
      if (home) add_source(*source, *home);
    }
    return std::move(fleet_);
  }

 private:
  void add_source(const ir::Source& source, DeviceId home) {
    fleet_.homes[source.name] = home;
    if (const auto key = setting(system_.sources, source.name, &SourceEntry::device_key))
      add_field(source, {*key, system_.sources_where, home}, false);
    for (const std::string_view name : {std::string_view(source.name), kDefaultEntry}) {
      const auto entry = std::ranges::find(system_.sources, name, &Named<SourceEntry>::name);
      if (entry == system_.sources.end()) continue;
      for (const Named<DeviceId>& area : entry->value.areas) {
        if (area.value != home && ways_between(system_, home, area.value) > 0) {
          add_field(source, area, true);
        } else if (name != kDefaultEntry) {
          diagnostics_.error(area.where,
                             fmt::format("the events of '{}' do not go on to '{}'", name, system_[area.value].name),
                             "an area is a field that tells apart the devices of a later node");
        }
      }
    }
  }

  /// A field that a named source lacks is reported with the other names; under `*` it is for those that have it.
  void add_field(const ir::Source& source, const Named<DeviceId>& key, bool is_area) {
    const ir::Field* field = field_at(source, key.name);
    if (field == nullptr || system_[key.value].count == 1) return;
    if (field->is_struct || graph_[field->column].type.list) {
      return diagnostics_.error(
          key.where,
          fmt::format("'{}.{}' cannot tell the devices of '{}' apart", source.name, key.name, system_[key.value].name),
          "name a field that is one number or string");
    }
    const auto is_it = [&](const Keying& keying) { return keying.node == key.value && keying.is_area == is_area; };
    const auto known = std::ranges::find_if(fleet_.keyings, is_it);
    Keying& keying = known != fleet_.keyings.end() ? *known : fleet_.keyings.emplace_back(Keying{key.value, is_area});
    keying.fields.emplace(source.name, field->column);
  }

  const ir::Graph& graph_;
  const System& system_;
  ir::Diagnostics& diagnostics_;
  Fleet fleet_;
};

}  // namespace

const ir::Field* field_at(const ir::Source& source, const std::string& path) {
  std::vector<std::string> paths;
  for (const ir::Field& field : source.fields) {
    paths.push_back(field.parent ? paths[*field.parent] + "." + field.name : field.name);
    if (paths.back() == path) return &field;
  }
  return nullptr;
}

ir::SourceKeys Keying::in(const ir::Graph& graph) const {
  ir::SourceKeys keys;
  for (const ir::NodeId id : graph.nodes.ids()) {
    const auto* source = std::get_if<ir::Source>(&graph[id].op);
    if (source != nullptr && fields.contains(source->name)) keys[id] = fields.at(source->name);
  }
  return keys;
}

bool has_classes(const System& system) {
  return std::ranges::any_of(system.nodes, [](const SystemNode& node) { return node.count > 1 && !node.forward_only; });
}

std::uint32_t ways_between(const System& system, DeviceId from, DeviceId to) {
  constexpr std::uint32_t kMany = 1U << 16;
  std::vector<std::uint32_t> ways(system.size());
  std::set<std::pair<DeviceId, DeviceId>> counted;
  ways.at(from) = 1;
  for (const SystemLink& link : system.links) {
    if (counted.emplace(link.from, link.to).second) ways[link.to] = std::min(ways[link.to] + ways[link.from], kMany);
  }
  return ways.at(to);
}

Fleet find_fleet(const ir::Graph& graph, const System& system, ir::Diagnostics& diagnostics) {
  return has_classes(system) ? FleetFinder(graph, system, diagnostics).run() : Fleet();
}

ir::Graph fit_to_fleet(ir::Graph graph, const System& system, const Fleet& fleet) {
  if (!has_classes(system)) return graph;
  return rank_timers(split_aggregates(std::move(graph), system, fleet), fleet);
}

void declare_fleet(const ir::Graph& graph, const System& system, const Fleet& fleet, ir::Declarations& declarations) {
  for (auto& [id, limits] : declarations.sources) {
    const auto home = fleet.homes.find(std::get<ir::Source>(graph[id].op).name);
    if (home != fleet.homes.end()) limits.rate_hz *= system[home->second].count;
  }
  for (const Keying& keying : fleet.keyings) {
    ir::FieldLimits copy;
    for (const auto& [source, column] : keying.fields) {
      ir::FieldLimits& limits = declarations.fields[column];
      limits.devices = std::max(system[keying.node].count, keying.is_area ? limits.keys.value_or(1) : 1);
      limits.keys = 1;
      limits.length = limits.length.value_or(kKeyBytes);
      copy = {
          .keys = 1, .length = std::max(copy.length, limits.length), .devices = std::max(copy.devices, limits.devices)};
    }
    for (const ir::ColumnId column : copies_of(keying, graph)) declarations.fields.try_emplace(column, copy);
  }
}

}  // namespace eplc::placement
