#pragma once

#include "placement/stages/peel.h"

// Takes a stage out of a graph, and later joins the stages.
namespace eplc::placement {

struct Severed {
  ir::Graph stage;
  ir::Graph rest;
};

/// Each edge from a taken operator to one that is not becomes a new port. The stage alone reads the ports that it
/// `owns`, and passes their rows on; any other port may be read on both sides.
Severed sever(const Peeled& peeled, const std::set<PortId>& owns, std::vector<Port>& ports);

/// Turns the ports of the job's stages into their origins, and into the channels of exchanges. `keys` has those of
/// each stage's offer. The links of the exchanges are numbered from `first_link`.
void join_stages(Job& job, const std::vector<Port>& ports, const std::vector<std::map<PortId, ir::ColumnId>>& keys,
                 std::uint32_t first_link);

}  // namespace eplc::placement
