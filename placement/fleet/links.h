#pragma once

#include "placement/plan.h"
#include "placement/system/deployment.h"

namespace eplc::placement {

/// Completes a plan that has been cut into fragments: takes forward-only nodes out of the links that pass them, tells
/// each end of a link what many senders need of it, and gives each link its id.
void finish_links(Plan& plan, const Deployment& deployment);

/// For each node that rows get to with a rank, whether the devices' deliveries are one on one machine.
ir::Table<ir::NodeId, std::optional<bool>> ranked_rows(const ir::Graph& graph);

/// As `Plan::anchors`.
std::uint32_t anchors_of(const ir::Graph& graph);

/// How much longer than batches and delays explain a node waits for a sender, in seconds.
double grace_s(const SystemNode& receiver, std::int64_t batch_ms, bool progress);

}  // namespace eplc::placement
