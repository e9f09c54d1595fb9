#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/partitioning.h"
#include "ir/workload.h"
#include "placement/system/system.h"

namespace eplc::placement {

/// What tells the devices of a class apart: all events with one value in their field pass the same device.
struct Keying {
  DeviceId node = 0;
  /// The events arise before that node.
  bool is_area = false;
  /// By the name of the source.
  std::map<std::string, ir::ColumnId> fields;

  ir::SourceKeys in(const ir::Graph& graph) const;
};

/// The classes of a system, as they bear on one program. It is empty if no source arises on or passes a class.
struct Fleet {
  std::vector<Keying> keyings;
  /// Where each source arises, by its name.
  std::map<std::string, DeviceId> homes;
};

/// The field of that name, which for a nested one is `position.zone`; null if there is none.
const ir::Field* field_at(const ir::Source& source, const std::string& path);

bool has_classes(const System& system);

/// By how many ways rows can get from one node to another. Several links between two nodes count as one.
std::uint32_t ways_between(const System& system, DeviceId from, DeviceId to);

/// Finds the device keys and areas among the sources' fields, and reports those that cannot be one.
Fleet find_fleet(const ir::Graph& graph, const System& system, ir::Diagnostics& diagnostics);

/// The graph with the same results, in a form of which classes of devices can run more.
ir::Graph fit_to_fleet(ir::Graph graph, const System& system, const Fleet& fleet);

/// Rates become those of the whole fleet, while bounds stay those of one device, which has one key.
void declare_fleet(const ir::Graph& graph, const System& system, const Fleet& fleet, ir::Declarations& declarations);

}  // namespace eplc::placement
