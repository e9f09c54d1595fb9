#include "placement/model/memory.h"

#include <algorithm>

namespace eplc::placement {
namespace {

std::uint32_t saturating_add(std::uint32_t a, std::uint32_t b) { return a + std::min(b, UINT32_MAX - a); }

}  // namespace

std::vector<ir::TextCapacity> text_of(const Problem& problem, const Layout& layout) {
  std::vector<ir::TextCapacity> pools(problem.system.size());
  for (const ir::NodeId id : problem.graph.nodes.ids()) {
    ir::TextCapacity& pool = pools[layout.placement[problem.unit_of[id]]];
    const ir::TextCapacity& more = problem.bounds.rooms[id].text;
    pool = {saturating_add(pool.count, more.count), std::max(pool.bytes, more.bytes),
            saturating_add(pool.scratch, more.scratch)};
  }
  for (const Crossing& crossing : layout.crossings) {
    const ir::Step step = problem.bounds.rooms[problem.wires[crossing.wire].producer].step.value_or(ir::Step{});
    ir::TextCapacity& pool = pools[problem.system.links[crossing.link].to];
    pool.scratch = saturating_add(pool.scratch, step.text_bytes);
  }
  return pools;
}

}  // namespace eplc::placement
