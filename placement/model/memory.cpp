#include "placement/model/memory.h"

#include <algorithm>
#include <cmath>

namespace eplc::placement {
namespace {

/// What a program takes before its first operator: its counters, its port and, under Linux, its libraries.
constexpr std::uint64_t kImageBytes = 512;
constexpr std::uint64_t kProcessBytes = 4 << 20;
/// Either end of a link, beside its frames: its own state, and the codec's for each channel and column.
constexpr std::uint64_t kLinkBytes = 224;
constexpr std::uint64_t kChannelBytes = 32;
constexpr std::uint64_t kNumberBytes = 80;
constexpr std::uint64_t kStringBytes = 232;
constexpr std::uint64_t kListBytes = 64;
/// Sums of a million operators stay in range.
constexpr double kLargestBytes = 1e13;

std::uint32_t saturating_add(std::uint32_t a, std::uint32_t b) { return a + std::min(b, UINT32_MAX - a); }

std::uint64_t bytes_of(const ir::TextCapacity& text) {
  const auto aligned = [](double bytes) { return std::ceil(bytes / 8) * 8; };
  return static_cast<std::uint64_t>(
      std::min((text.count * aligned(text.bytes)) + aligned(text.scratch), kLargestBytes));
}

ir::Step step_of(const Problem& problem, const Wire& wire) {
  return problem.bounds.rooms[wire.producer].step.value_or(ir::Step{});
}

/// A receiver holds the rows of one event or timer until it has them all.
std::uint64_t step_bytes(const Problem& problem, const Wire& wire) {
  const ir::Step step = step_of(problem, wire);
  return (step.rows * (16 + (11 * problem.graph[wire.producer].output.size()))) + step.text_bytes;
}

}  // namespace

std::uint64_t codec_bytes(const ir::Graph& graph, const Wire& wire) {
  std::uint64_t bytes = kChannelBytes;
  for (const ir::ColumnId column : graph[wire.producer].output) {
    const ir::Type type = graph[column].type;
    bytes += (is_view(element_of(type)) ? kStringBytes : kNumberBytes) + (type.list ? kListBytes : 0);
  }
  return bytes;
}

std::uint64_t ram_of(const Problem& problem, UnitId unit, DeviceId device) {
  const bool fixed = is_microcontroller(problem.system[device].profile);
  double bytes = 0;
  for (const ir::NodeId id : problem.units[unit].nodes) {
    bytes += fixed ? static_cast<double>(problem.bounds.rooms[id].ram_bytes)
                   : problem.estimates[ir::index(ir::Outlook::mean)][id].state_bytes;
  }
  return static_cast<std::uint64_t>(std::min(bytes, kLargestBytes));
}

std::vector<ir::TextCapacity> text_of(const Problem& problem, const Placement& placement) {
  std::vector<ir::TextCapacity> pools(problem.system.size());
  for (UnitId unit = 0; unit < placement.size(); ++unit) {
    if (!is_microcontroller(problem.system[placement[unit]].profile)) continue;
    ir::TextCapacity& pool = pools[placement[unit]];
    for (const ir::NodeId id : problem.units[unit].nodes) {
      const ir::TextCapacity& more = problem.bounds.rooms[id].text;
      pool = {saturating_add(pool.count, more.count), std::max(pool.bytes, more.bytes),
              saturating_add(pool.scratch, more.scratch)};
    }
  }
  problem.for_each_channel(placement, [&](const Wire& wire, DeviceId link) {
    if (!is_microcontroller(problem.system[problem.system.next(link)].profile)) return;
    ir::TextCapacity& pool = pools[problem.system.next(link)];
    pool.scratch = saturating_add(pool.scratch, step_of(problem, wire).text_bytes);
  });
  return pools;
}

std::vector<std::uint64_t> ram_of(const Problem& problem, const Placement& placement) {
  const System& system = problem.system;
  std::vector<std::uint64_t> ram(system.size());
  std::vector<bool> runs(system.size());
  for (UnitId unit = 0; unit < placement.size(); ++unit) {
    ram[placement[unit]] += ram_of(problem, unit, placement[unit]);
    runs[placement[unit]] = true;
  }
  std::vector<std::uint64_t> codecs(system.size());
  problem.for_each_channel(placement, [&](const Wire& wire, DeviceId link) {
    codecs[link] += codec_bytes(problem.graph, wire);
    if (is_microcontroller(system[system.next(link)].profile)) ram[system.next(link)] += step_bytes(problem, wire);
  });
  const std::vector<ir::TextCapacity> text = text_of(problem, placement);
  for (DeviceId device = 0; device < system.size(); ++device) {
    if (codecs[device] > 0) {
      const std::uint64_t frame = system[device].uplink->transport.payload_bytes;
      ram[device] += kLinkBytes + codecs[device] + frame;
      ram[system.next(device)] += kLinkBytes + codecs[device] + (2 * frame);
      runs[device] = runs[system.next(device)] = true;
    }
    if (runs[device]) ram[device] += is_microcontroller(system[device].profile) ? kImageBytes : kProcessBytes;
    ram[device] += bytes_of(text[device]);
  }
  return ram;
}

}  // namespace eplc::placement
