#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/value.h"

namespace eplc::host {

/// Rates of the sources, in events a second.
using Rates = std::vector<double>;
/// For each drop, the share that it passes of what would come to it if nothing were shed.
using Keeps = std::vector<double>;

/// A plan's load as linear functions of its rates, from the planner. Parts refer to each other by their positions.
struct LoadModel {
  struct Term {
    std::uint32_t of = 0;
    double amount = 0;
  };
  using Terms = std::vector<Term>;

  struct Node {
    std::string name;
    std::uint32_t count = 1;
    /// It runs a node's program, and so measures and listens.
    bool has_program = true;
  };
  struct Source {
    std::string name;
    std::uint32_t node = 0;
    /// As planned, over all devices.
    double rate = 1;
  };
  struct Drop {
    /// The outputs that it sheds for.
    std::string name;
    std::uint32_t node = 0;
    /// The drop that all its rows have passed, which comes earlier; or -1.
    std::int32_t parent = -1;
    double least = 0;
    double most = 1;
    /// The rows that come to it for each event of a source.
    Terms per_event;
  };
  /// The processor of one device of a node, or its link `to` another. Usage is a share of its capacity.
  struct Resource {
    std::uint32_t node = 0;
    std::uint32_t to = 0;
    /// Cores, or bytes a second.
    double capacity = 1;
    /// The user has stated what its operators cost, and they count as no less.
    bool stated = false;
    /// The seconds of it that each event of a source takes, and each row that a drop keeps.
    Terms per_event;
    Terms per_row;

    bool is_link() const { return node != to; }
  };
  /// Losing this share more of its rows takes `price` of quality for each.
  struct Step {
    double share = 0;
    double price = 0;
  };
  struct Output {
    std::string name;
    std::uint32_t node = 0;
    /// What its results take without queues, and may take.
    core::Time latency_ms = 0;
    core::Time limit_ms = 0;
    /// A shed row is missed in the results of so long, and then of so many kept rows.
    double memory_ms = 0;
    double memory_rows = 0;
    /// The last drop on each way to it, and the resources on those ways.
    std::vector<std::uint32_t> drops;
    std::vector<std::uint32_t> resources;
    /// The cheapest first. Together they are the most that it may lose.
    std::vector<Step> steps;
  };

  /// The source for what takes time without events. Its rate is always 1.
  static constexpr std::uint32_t kClock = 0;

  std::vector<Node> nodes;
  std::vector<Source> sources;
  std::vector<Drop> drops;
  /// The first are the processors, in the order of `nodes`.
  std::vector<Resource> resources;
  std::vector<Output> outputs;

  /// The clock, or null, if there is none of that name.
  std::uint32_t source_named(std::string_view name) const;
  const Output* output_named(std::string_view name) const;
  /// Throws `UsageError` if there is none.
  std::uint32_t node_named(std::string_view name) const;
  bool has_program(std::string_view node) const;
  /// `gateway`, or `gateway -> cloud`.
  std::string name_of(std::uint32_t resource) const;
  /// The longest that the outputs which need a resource take without queues.
  core::Time latency_at(std::uint32_t resource) const;

  Rates planned_rates() const;
  /// As much as each drop can.
  Keeps most_keeps() const;
  /// The rows a second that would come to a drop if nothing were shed.
  double rows_at(std::uint32_t drop, const Rates& rates) const;
  double usage(std::uint32_t resource, const Rates& rates, const Keeps& keeps) const;
  /// The share that a drop keeps of the rows that its parent has left it.
  double own_keep(std::uint32_t drop, const Keeps& keeps) const;
};

/// Throws `UsageError` unless it is what `placement::LoadModel::text` gives.
LoadModel parse_load_model(std::string_view text);

}  // namespace eplc::host
