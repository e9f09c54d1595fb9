#include "placement/cost/footprint.h"

#include <algorithm>
#include <cmath>

namespace eplc::placement {
namespace {

/// What a program takes before its first operator: its counters, its port and, under Linux, its libraries.
constexpr Footprint kEmptyImage{512, 3000};
constexpr std::uint64_t kProcessRam = 4 << 20;
/// Either end of a link, beside its frames: its own state, and the codec's for each channel and column.
constexpr Footprint kLinkEnd{224, 4000};
constexpr Footprint kChannel{32, 200};
constexpr Footprint kNumberColumn{80, 100};
constexpr Footprint kStringColumn{232, 400};
constexpr Footprint kListColumn{64, 300};
constexpr std::uint64_t kStrongChannelRam = 1'300'000;
constexpr std::uint64_t kStrongColumnRam = 14'000;
/// Sums of a million operators stay in range.
constexpr double kMostBytes = 1e13;

std::uint64_t whole_bytes(double bytes) { return static_cast<std::uint64_t>(std::min(std::ceil(bytes), kMostBytes)); }

/// It errs low, since operators share library code and `compile` finds out what is missing.
double flash_of(const ir::Work& work) {
  double bytes = 0;
  for (const auto& [operation, per_s] : work.counts) {
    const double instructions = operation_named(operation).instructions[ir::index(Processor::cortex_m4)];
    bytes += std::clamp(instructions, 40.0, 1000.0);
  }
  return bytes;
}

Footprint on(const SystemNode& node, Footprint footprint) {
  if (!is_microcontroller(node.profile)) footprint.flash_bytes = 0;
  return footprint;
}

}  // namespace

Footprint program_footprint(const SystemNode& node) {
  Footprint footprint = is_microcontroller(node.profile) ? kEmptyImage : Footprint{kProcessRam};
  return footprint += {node.correction.ram_bytes};
}

Footprint operator_footprint(const ir::Estimate& estimate, const ir::Room& room, const SystemNode& node) {
  const double ram = is_microcontroller(node.profile) ? static_cast<double>(room.ram_bytes) : estimate.state_bytes;
  return on(node, {whole_bytes(ram), whole_bytes(flash_of(estimate.work) * node.correction.flash)});
}

Footprint text_footprint(const ir::TextCapacity& text) {
  const auto aligned = [](double bytes) { return std::ceil(bytes / 8) * 8; };
  return {whole_bytes((text.count * aligned(text.bytes)) + aligned(text.scratch))};
}

Footprint link_footprint(const Traffic& traffic, LinkSetting setting, const Transport& transport, End end,
                         const SystemNode& node) {
  Footprint footprint = kLinkEnd;
  footprint.ram_bytes += std::uint64_t{transport.payload_bytes} * (end == End::sender ? 1 : 2);
  if (transport.bursts && end == End::sender) {
    footprint.ram_bytes += whole_bytes(traffic.bytes * static_cast<double>(setting.batch_ms) / 1000);
  }
  return on(node, footprint);
}

Footprint channel_footprint(const ir::Graph& graph, ir::NodeId producer, const ir::Room& room, Codec codec, End end,
                            const SystemNode& node) {
  const ir::Schema& columns = graph[producer].output;
  Footprint footprint = kChannel;
  for (const ir::ColumnId column : columns) {
    const ir::Type type = graph[column].type;
    footprint += is_view(element_of(type)) ? kStringColumn : kNumberColumn;
    if (type.list) footprint += kListColumn;
  }
  if (codec == Codec::strong) footprint.ram_bytes += kStrongChannelRam + (kStrongColumnRam * columns.size());
  // A receiver holds the rows of one event or timer until it has them all.
  if (end == End::receiver && is_microcontroller(node.profile) && room.step) {
    footprint.ram_bytes += (room.step->rows * (16 + (11 * columns.size()))) + room.step->text_bytes;
  }
  return on(node, footprint);
}

}  // namespace eplc::placement
