#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/diagnostics.h"
#include "placement/plan.h"
#include "placement/system/system.h"

// The key `replica` of a system file's nodes and links.
namespace eplc::driver {

/// After a node's or a device's name, among agents and in messages: its second program.
inline constexpr std::string_view kReplicaSuffix = " (replica)";

inline std::string without_replica_suffix(const std::string& name) { return name.substr(0, name.find(kReplicaSuffix)); }

/// The keys in which the node's second program differs from its first; nothing if it has none.
std::optional<placement::Wiring> replica_of(const placement::SystemNode& node);

void check_replicas(const placement::System& system, ir::Diagnostics& diagnostics);

/// Adds to the arguments of the nodes that have a replica, and of their witnesses. It follows the rest of the wiring.
void wire_replicas(placement::Plan& plan, const placement::System& system);

}  // namespace eplc::driver
