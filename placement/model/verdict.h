#pragma once

#include <vector>

#include "placement/model/bans.h"
#include "placement/model/measures.h"

namespace eplc::placement {

/// All that is wrong with a placement, gravest first; nothing if it is feasible.
std::vector<Objection> objections_to(const Scheme& scheme, const Placement& placement, const Bans& bans);

/// The limits of devices and links that these prices break.
std::vector<Objection> excesses_of(const Scheme& scheme, const Prices& prices);

/// Gives an output more time: at least `seconds`.
Change allow_latency(const std::string& output, double seconds);

}  // namespace eplc::placement
