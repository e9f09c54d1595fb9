#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/source.h"
#include "ir/workload.h"
#include "placement/profile.h"

// A system file, checked but not yet matched with any query.
namespace eplc::placement {

/// A position in `System::nodes`. It also stands for the link on which that node sends.
using DeviceId = std::uint32_t;

struct Transport {
  std::uint32_t payload_bytes = 0;
  double delay_s = 0;
  double bytes_per_s = 0;
};

struct Uplink {
  DeviceId to = 0;
  LinkType type = LinkType::ethernet;
  Transport transport;
};

struct SystemNode {
  std::string name;
  ir::Span where;
  Profile profile;
  std::uint64_t ram_bytes = 0;
  std::optional<double> battery_mj;
  std::optional<double> min_life_s;
  std::optional<Uplink> uplink;
};

/// Something written under a name, which may be `*`.
template <class T>
struct Named {
  std::string name;
  ir::Span where;
  T value;
};

struct SourceEntry {
  std::optional<DeviceId> at;
  std::optional<double> rate_hz;
  std::optional<double> max_rate_hz;
  std::optional<std::uint32_t> burst;
  std::vector<Named<ir::FieldLimits>> fields;
};

struct OutputEntry {
  std::optional<DeviceId> to;
  std::optional<double> max_latency_s;
};

struct System {
  /// A forest: each node sends to one other at most, which comes after it.
  std::vector<SystemNode> nodes;
  std::vector<Named<SourceEntry>> sources;
  std::vector<Named<OutputEntry>> outputs;
  std::vector<Named<ir::StatementLimits>> capacities;
  ir::Span sources_where;
  ir::Span outputs_where;

  const SystemNode& operator[](DeviceId id) const { return nodes.at(id); }
  DeviceId size() const { return static_cast<DeviceId>(nodes.size()); }
  DeviceId next(DeviceId id) const { return nodes.at(id).uplink.value().to; }

  /// The first node that rows from both `a` and `b` can reach; a node reaches itself.
  std::optional<DeviceId> meeting(DeviceId a, DeviceId b) const;
  bool reaches(DeviceId from, DeviceId to) const { return meeting(from, to) == to; }
};

/// `edge-1` as a C identifier.
std::string symbol_of(std::string name);

}  // namespace eplc::placement
