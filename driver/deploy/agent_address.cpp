#include "driver/deploy/agent_address.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/control/replica_wiring.h"
#include "runtime/host/agent/options.h"

namespace eplc::driver {

host::Endpoint parse_agent_address(const std::string& text) try {
  const bool has_port = text.find(':') != std::string::npos && !text.ends_with(']');
  host::Endpoint endpoint =
      host::parse_endpoint("tcp:" + text + (has_port ? "" : fmt::format(":{}", host::kAgentPort)));
  endpoint.security = host::Endpoint::Security::tls;
  return endpoint;
} catch (const host::UsageError&) {
  throw host::UsageError(fmt::format("'{}' is not HOST or HOST:PORT", text));
}

namespace {

std::map<std::string, std::string> agents_in(const placement::Wiring& wiring, const placement::SystemNode& node,
                                             ir::Diagnostics& diagnostics) {
  using placement::Json;
  const auto given = std::ranges::find(wiring, "agent", &Json::key);
  if (given == wiring.end()) return {};
  const bool is_class = node.count > 1;
  const char* example = is_class ? R"(for example {"17": "10.0.0.17:7400"})" : R"(for example "10.0.0.5:7400")";
  std::map<std::string, std::string> agents;
  if (is_microcontroller(node.profile)) {
    diagnostics.error(given->key_where, "a microcontroller has no agent", "flash it instead");
  } else if (is_class && given->kind != Json::Kind::object) {
    diagnostics.error(given->where, "each device of a class has an agent of its own", example);
  } else {
    for (const Json& address : is_class ? given->items : std::vector{*given}) try {
        parse_agent_address(address.kind == Json::Kind::string ? address.text : "");
        agents[is_class ? node.name + "/" + address.key : node.name] = address.text;
      } catch (const host::UsageError&) {
        diagnostics.error(address.where, "an agent's address is HOST or HOST:PORT", example);
      }
  }
  return agents;
}

}  // namespace

std::map<std::string, std::string> read_agents(const placement::SystemNode& node, ir::Diagnostics& diagnostics) {
  std::map<std::string, std::string> agents = agents_in(node.wiring, node, diagnostics);
  for (const auto& [name, address] : agents_in(replica_of(node).value_or(placement::Wiring()), node, diagnostics))
    agents[name + std::string(kReplicaSuffix)] = address;
  return agents;
}

}  // namespace eplc::driver
