#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/quality.h"
#include "ir/source.h"
#include "ir/workload.h"
#include "placement/cost/transport.h"
#include "placement/profile.h"
#include "placement/search/goal.h"
#include "placement/system/wiring.h"

// A system file, checked but not yet matched with any query.
namespace eplc::placement {

/// Positions in `System::nodes` and `System::links`.
using DeviceId = std::uint32_t;
using LinkId = std::uint32_t;

inline constexpr std::size_t kMostLinks = 128;

/// Something written under a name, which may be `*`.
template <class T>
struct Named {
  std::string name;
  ir::Span where;
  T value;
};

struct Word {
  std::string name;
  ir::Span where;
};

/// Each device of `from` has one such link, to its parent among the devices of `to`.
struct SystemLink {
  DeviceId from = 0;
  DeviceId to = 0;
  ir::Span where;
  LinkType type = LinkType::ethernet;
  Transport transport;
  /// It can be down for long, so an `offline` output is computed before it.
  bool intermittent = false;
  /// Its two ends move operators between them by their load.
  bool balance = false;
  Wiring wiring;
};

/// What runs a node. `flink_if_needed` is what `automatic` becomes once no plan has been found without Flink.
enum class Engine : std::uint8_t { automatic, server, flink, flink_if_needed };

/// A class of devices that all run one program.
struct SystemNode {
  std::string name;
  ir::Span where;
  Profile profile;
  /// They are spread evenly over the devices of each node that they send to.
  std::uint32_t count = 1;
  /// It passes frames on without reading them, as a LoRaWAN gateway does, and runs no operator.
  bool forward_only = false;
  /// How much longer than batches and delays explain it waits for a sender.
  std::optional<double> deadline_s;
  /// The kinds of operator that it can run, as `ir::kind_name` spells them; empty for all.
  std::vector<Word> operators;
  std::uint64_t ram_bytes = 0;
  std::uint64_t flash_bytes = 0;
  /// The share that it has of its profile's processor; by default all.
  std::optional<double> cpu;
  Correction correction;
  std::optional<double> battery_mj;
  std::optional<double> min_life_s;
  Wiring wiring;
  Engine engine = Engine::automatic;
  /// Of its Flink job.
  std::optional<std::uint32_t> shards;

  /// Its processor and its RAM are no limit.
  bool scales_out() const { return engine == Engine::flink || engine == Engine::flink_if_needed; }
};

struct SourceEntry {
  std::optional<DeviceId> at;
  std::optional<double> rate_hz;
  std::optional<double> max_rate_hz;
  std::optional<std::uint32_t> burst;
  std::vector<Named<ir::FieldLimits>> fields;
  /// The field that tells the devices of `at` apart.
  std::optional<std::string> device_key;
  /// Fields that tell apart the devices of a later node: all events that pass one of them have the same value.
  std::vector<Named<DeviceId>> areas;
  Wiring wiring;
};

struct OutputEntry {
  std::optional<DeviceId> to;
  std::optional<double> max_latency_s;
  /// Its results are computed before any intermittent link.
  std::optional<bool> offline;
  /// One without curves says that it has none.
  std::optional<ir::Quality> quality;
  Wiring wiring;
};

/// Under the name `Stream.field`: neither the field nor anything that depends on it may leave a node.
struct Secret {
  /// By default the node of its source.
  std::optional<DeviceId> stays_on;
  /// The statements whose results may leave all the same.
  std::vector<Word> releases;
};

struct System {
  /// A node comes before those that it sends to.
  std::vector<SystemNode> nodes;
  /// In the order of their senders. Two nodes may have several between them.
  std::vector<SystemLink> links;
  std::vector<Named<SourceEntry>> sources;
  std::vector<Named<OutputEntry>> outputs;
  std::vector<Named<ir::StatementLimits>> capacities;
  /// Only their `passes`.
  std::vector<Named<ir::StatementLimits>> estimates;
  std::vector<Named<Secret>> secrets;
  /// Operators or statements, and the nodes where they must run.
  std::vector<Named<DeviceId>> pins;
  /// Operators or statements, and the seconds that they take for each row.
  std::vector<Named<double>> costs;
  Objective objective = Objective::battery;
  /// The queries are written for one device, and run for each by itself.
  bool per_device = false;
  /// How far back revisions may reach.
  std::optional<double> history_s;
  /// The catalogue's node, to which streams flow that go nowhere else.
  std::optional<DeviceId> catalogue;
  ir::Span sources_where;
  ir::Span outputs_where;

  const SystemNode& operator[](DeviceId id) const { return nodes.at(id); }
  DeviceId size() const { return static_cast<DeviceId>(nodes.size()); }
  /// Whether rows can get from one node to another; a node leads to itself.
  bool leads(DeviceId from, DeviceId to) const;
};

/// `edge-1` as a C identifier.
std::string symbol_of(std::string name);

}  // namespace eplc::placement
