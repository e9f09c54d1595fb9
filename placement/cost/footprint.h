#pragma once

#include <cstdint>

#include "ir/graph.h"
#include "ir/workload.h"
#include "placement/cost/prices.h"

// The memory that the parts of a program take on a device. A program's is their sum. On a microcontroller RAM is the
// worst case and never below the image's; elsewhere state grows on demand, and it is an estimate.
namespace eplc::placement {

struct Footprint {
  std::uint64_t ram_bytes = 0;
  /// An estimate, and 0 except on a microcontroller.
  std::uint64_t flash_bytes = 0;

  Footprint& operator+=(const Footprint& more) {
    *this = {ram_bytes + more.ram_bytes, flash_bytes + more.flash_bytes};
    return *this;
  }
};

enum class End : std::uint8_t { sender, receiver };

/// Once for a device that runs anything.
Footprint program_footprint(const SystemNode& node);
/// Without its strings and lists.
Footprint operator_footprint(const ir::Estimate& estimate, const ir::Room& room, const SystemNode& node);
/// The pool that a microcontroller's operators keep their strings and lists in.
Footprint text_footprint(const ir::TextCapacity& text);
/// Once for each end of a link that carries anything.
Footprint link_footprint(const Traffic& traffic, LinkSetting setting, const Transport& transport, End end,
                         const SystemNode& node);
/// For each edge on the link. `room` is its producer's.
Footprint channel_footprint(const ir::Graph& graph, ir::NodeId producer, const ir::Room& room, Codec codec, End end,
                            const SystemNode& node);

}  // namespace eplc::placement
