#pragma once

#include <cstdint>

#include "runtime/core/descriptor.h"

// What generated code says of a Flink job. It includes this, so it is as light as the core's headers.
namespace eplc::host::flink {

/// Where the frames of a link go.
struct Route {
  std::uint8_t stage;
  std::uint32_t shards;
  /// The number that the receiving fragment has for the first sender.
  std::uint32_t first_sender;
};

struct StageInfo {
  std::uint64_t job;
  const core::Descriptor* (*descriptor)();
  std::int64_t (*clock)(const void* fragment);
  std::uint32_t shards;
  /// Its shards divide the senders of its one link among them.
  bool is_entry;
  /// For each of the fragment's uplinks.
  const Route* routes;
};

struct IngressInfo {
  std::uint64_t job;
  /// The fragment that takes the node's own events; null if it has none.
  const StageInfo* (*local)();
  /// The node's links, and for each its entry.
  const core::DownlinkInfo* downlinks;
  const Route* entries;
  std::uint32_t link_count;
};

/// Sender n belongs to shard n modulo `shards`.
constexpr std::uint32_t senders_of_shard(std::uint32_t shard, std::uint32_t shards, std::uint32_t senders) {
  return (senders + shards - 1 - shard) / shards;
}

}  // namespace eplc::host::flink
