#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "placement/coding.h"
#include "placement/history.h"
#include "placement/profile.h"
#include "placement/stages/job.h"

namespace eplc::placement {

/// A node of the system file, and what it runs.
struct Device {
  /// Letters, digits, `_` and `-`, starting with a letter. `symbol` has `_` for `-`, and is unique even without
  /// regard to case.
  std::string name;
  std::string symbol;
  Profile profile;
  /// Its operators, with a `Send` and a `Receive` at each edge that is cut; empty if nothing passes through it.
  /// Only nodes are renumbered: columns, expressions, statements, variables and contexts keep their ids on every
  /// device. On a microcontroller every capacity is filled in.
  ir::Graph graph;
  /// What the device has, and what the plan expects the program to take.
  std::uint64_t ram_limit = 0;
  std::uint64_t ram_bytes = 0;
  /// How many devices run this program.
  std::uint32_t count = 1;
  /// What one of them is expected to draw.
  double power_mw = 0;
  /// It passes frames on without reading them.
  bool forward_only = false;
  /// It keeps the plan's `history`.
  bool keeps_history = false;
  /// A second program stands by to take over.
  bool has_replica = false;
  /// By the name of each source that arises on it: the field that tells its devices apart.
  std::map<std::string, ir::ColumnId> device_keys;
  /// What its Linux program starts with, from the system file.
  std::vector<std::string> arguments;
  /// Where `eplc deploy` finds its machines: `HOST[:PORT]`, by `NODE` or `NODE/DEVICE`.
  std::map<std::string, std::string> agents;
  /// If it runs on Flink. Its program is then only the ingress.
  std::optional<Job> job;
};

/// An edge that crosses a link.
struct Channel {
  /// Where its ends are in the graphs of the two devices. The `Send`'s output lists the columns that travel, and so
  /// does the `Receive`'s.
  ir::NodeId send{};
  ir::NodeId receive{};
  ir::Shape shape;
  /// Its rows do not wait for the link's batch: the frame goes as soon as the event that made them has been handled.
  bool urgent = false;
  /// The column that must hold the key of the device that sends it.
  std::optional<ir::ColumnId> device_key;
};

struct Link {
  /// Positions in `Plan::devices`.
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  LinkType type = LinkType::ethernet;
  /// The largest frame, with its header and checksum.
  std::uint32_t payload_bytes = 0;
  /// The longest that a record waits for others to share its frame, in event time. 0 relays: the frame goes as soon
  /// as the incoming one has been handled.
  std::int64_t batch_ms = 0;
  /// Something after the link waits for time to pass, so a frame goes when it is due even without rows.
  bool progress = true;
  /// Indexed by `Send::channel`. A link without any is not used.
  std::vector<Channel> channels;
  /// A hash of all that its two ends must agree on: what the nodes before it compute, and how it is coded.
  std::uint64_t id = 0;
  /// The forward-only nodes that its frames pass. The links from those have no channels of their own.
  std::vector<std::uint32_t> via;
  /// How far behind the wall clock a sender may be before it counts as silent; 0 if it is always waited for.
  std::int64_t patience_ms = 0;
  double delay_s = 0;
  /// What one sender is expected to put on it.
  double bytes_per_s = 0;
  /// Events carry their order within a millisecond, because a later node needs it.
  bool ordered = false;
  Coding coding;
};

/// A field by which the devices of a class are spread over those of a later one.
struct Area {
  std::string source;
  ir::ColumnId field{};
  std::uint32_t device = 0;
};

struct Plan {
  /// A hash of everything that the two ends of any link must agree on.
  std::uint64_t id = 0;
  /// A device comes before those that it sends to.
  std::vector<Device> devices;
  /// Indexed by `Send::link`, and in the order of `System::links`.
  std::vector<Link> links;
  std::vector<Area> areas;
  /// How many split aggregates have batches that begin with the fleet's first row.
  std::uint32_t anchors = 0;
  /// The queries run for each device by itself, so events and results have a field that they do not declare.
  bool per_device = false;
  History history;
  /// `LoadModel::text`; empty unless the system sheds, balances, or states costs.
  std::string load_model;
  /// Where links have `balance`: the same plan with other cuts, among which the running nodes choose.
  std::vector<Plan> alternatives;
  /// `plan.json`, `plan.html`, and the summary for a terminal.
  std::string json;
  std::string html;
  std::string summary;
  /// What a lock file keeps of it.
  std::string lock;
};

}  // namespace eplc::placement
