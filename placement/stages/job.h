#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"

// A node's work as a Flink job: stages, each a fragment that runs once for each of its shards, joined by frames.
namespace eplc::placement {

/// Flink's highest parallelism is 32,768, but each shard of a stage keeps a coder for each shard of the next.
inline constexpr std::uint32_t kMostShards = 1024;

struct Stage {
  enum class Role : std::uint8_t {
    /// The node's own sources. It runs in the program that writes the spool.
    ingress,
    /// Reads one link. Each sender belongs to one shard, so frames get there as they were sent.
    entry,
    /// Rows go to the shard of their key or, without one, to each in turn.
    keyed,
    /// What cannot be partitioned.
    single,
  };
  Role role = Role::single;
  ir::Graph graph;
  std::uint32_t shards = 1;
  /// Of an entry: a position in `Plan::links`.
  std::uint32_t link = 0;
  /// The fields that it is partitioned by, for people; empty if it needs none.
  std::string key;
};

/// The rows that go from every shard of one stage to every shard of a later one.
struct Exchange {
  /// Positions in `Job::stages`.
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  /// As in `ir::Send` and `ir::Receive`. It is none of the plan's.
  std::uint32_t link = 0;
  /// For each channel, the column that chooses the shard.
  std::vector<std::optional<ir::ColumnId>> keys;
  /// The sender sees all events, and nobody has numbered those of a millisecond.
  bool numbers_events = false;
  std::uint64_t id = 0;
};

/// Why an operator is in the single stage.
struct Hindrance {
  std::string kind;
  ir::Span where;
  std::string reason;
};

struct Job {
  /// A hash of all that its spool and its saved state depend on.
  std::uint64_t id = 0;
  /// Entries in the order of their links, the ingress, keyed stages, and the single one.
  std::vector<Stage> stages;
  std::vector<Exchange> exchanges;
  /// As in `Plan`, with those of the aggregates that the job has split.
  std::uint32_t anchors = 0;
  std::vector<Hindrance> hindrances;
};

}  // namespace eplc::placement
