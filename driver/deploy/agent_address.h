#pragma once

#include <map>
#include <string>

#include "ir/diagnostics.h"
#include "placement/system/system.h"
#include "runtime/host/net/endpoint.h"

namespace eplc::driver {

/// Who deploys, unless `--as` names another.
inline constexpr const char* kDefaultOperator = "admin";

/// `HOST[:PORT]`, always with TLS. Throws `UsageError`.
host::Endpoint parse_agent_address(const std::string& text);

/// A node's `agent`: an address, or for a class an object with one for each device's key. By `NODE` or `NODE/DEVICE`,
/// with `kReplicaSuffix` for those of its replica.
std::map<std::string, std::string> read_agents(const placement::SystemNode& node, ir::Diagnostics& diagnostics);

}  // namespace eplc::driver
