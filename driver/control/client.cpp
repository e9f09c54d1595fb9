#include "driver/control/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "driver/deploy/agent_address.h"
#include "driver/deploy/manifest.h"
#include "driver/exit.h"
#include "driver/program.h"
#include "placement/system/system_file.h"
#include "runtime/host/control/protocol.h"
#include "runtime/host/net/http.h"
#include "runtime/host/net/socket.h"
#include "runtime/host/text/words.h"

namespace eplc::driver {
namespace {

using host::Endpoint;

Endpoint local_route(const std::string& folder) { return host::control_endpoint(folder, Endpoint::Kind::local); }

/// `[listen:|tcp:]HOST:PORT`
Endpoint ip_route(const std::string& text) {
  Endpoint endpoint =
      host::parse_endpoint(text.starts_with("tcp:") || text.starts_with("listen:") ? text : "tcp:" + text);
  endpoint.kind = Endpoint::Kind::tcp;
  endpoint.security = Endpoint::Security::tls;
  return endpoint;
}

/// The devices of a class are told apart only by their agents.
void add_deployed(const DeployedNode& node, std::vector<RemoteNode>& nodes) {
  std::vector<Endpoint> own;
  if (!node.state.empty()) own.push_back(local_route(node.state));
  if (!node.control.empty()) own.push_back(ip_route(node.control));
  if (node.agents.empty() && !own.empty()) nodes.push_back({node.name, own});
  for (const auto& [identity, address] : node.agents) {
    nodes.push_back({identity, identity == node.name ? own : std::vector<Endpoint>()});
    nodes.back().routes.push_back(parse_agent_address(address));
  }
}

std::vector<DeployedNode> nodes_of_system(const std::string& path) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const auto system = placement::read_system(read_source(path, sources), sources, diagnostics);
  std::vector<DeployedNode> nodes;
  for (const placement::SystemNode& node : system ? system->nodes : std::vector<placement::SystemNode>()) {
    const auto setting = [&](const char* key) {
      const placement::Json* json = placement::member_of(node.wiring, key);
      return json != nullptr ? json->text : "";
    };
    nodes.push_back({.name = node.name,
                     .agents = read_agents(node, diagnostics),
                     .state = setting("state"),
                     .control = setting("control")});
  }
  report(diagnostics, sources);
  return nodes;
}

void add_place(const std::string& place, std::vector<RemoteNode>& nodes) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  const bool is_compiled = fs::exists(fs::path(place) / kManifestFile, unreadable);
  if (is_compiled || fs::is_regular_file(place, unreadable)) {
    for (const DeployedNode& node : is_compiled ? read_manifest(place) : nodes_of_system(place))
      add_deployed(node, nodes);
  } else if (fs::is_directory(place, unreadable)) {
    nodes.push_back({"", {local_route(place)}});
  } else if (place.find(':') != std::string::npos && place.find('/') == std::string::npos) {
    nodes.push_back({"", {ip_route(place)}});
  } else {
    throw Failure(Exit::fault,
                  fmt::format("'{}' is no system file, compiled folder, state folder or HOST:PORT", place));
  }
}

host::Stream reach(const RemoteNode& node) {
  const std::string server = node.name.empty() ? host::kAnyNode : node.name.substr(0, node.name.find('/'));
  std::vector<std::string> obstacles;
  for (const Endpoint& route : node.routes) try {
      if (route.is_ip() && node.keys.folder.empty()) throw host::Error(route.text + " needs --keys FOLDER");
      return host::dial(route, node.keys, server);
    } catch (const host::Error& error) {
      obstacles.emplace_back(error.what());
    }
  throw host::Error(fmt::format("{}", fmt::join(obstacles, "; ")));
}

}  // namespace

std::string RemoteNode::ask(const std::string& request, std::string_view body, int patience_s) const try {
  if (body.size() > host::kLargestRequestMiB << 20)
    throw host::Error(fmt::format("a request has {} MiB at most", host::kLargestRequestMiB));
  std::signal(SIGPIPE, SIG_IGN);
  host::Stream node = reach(*this);
  host::limit_waiting(node.file(), patience_s);
  host::HttpResponse response =
      host::exchange(node, std::string(host::kControlRequest) + request, host::control_headers(keys.name, name), body);
  if (response.status != 200) throw host::Error(host::printable(response.body));
  return std::move(response.body);
} catch (const host::Error& error) {
  throw Failure(Exit::fault, fmt::format("{}: {}", label(), error.what()));
}

std::vector<RemoteNode> find_nodes(const ReachOptions& options) {
  if (host::printable(options.operator_name) != options.operator_name)
    throw Failure(Exit::usage, "--as: an operator's name has no control characters");
  std::vector<RemoteNode> nodes;
  for (const std::string& place : options.places) add_place(place, nodes);
  for (RemoteNode& node : nodes) node.keys = {options.keys, host::operator_identity(options.operator_name)};
  return nodes;
}

std::vector<RemoteNode> find_nodes(const ReachOptions& options, const std::string& name) {
  std::vector<RemoteNode> nodes = find_nodes(options);
  for (RemoteNode& node : nodes) {
    if (node.name.empty()) node.name = node.ask(host::kNameRequest);
  }
  std::erase_if(nodes, [&](const RemoteNode& node) { return node.name != name && !host::is_of_node(node.name, name); });
  if (nodes.empty()) {
    throw Failure(Exit::fault,
                  fmt::format("nothing says where node {} runs: name its state folder or HOST:PORT, or give "
                              "it \"state\", \"control\" or \"agent\" in the system file",
                              name));
  }
  return nodes;
}

}  // namespace eplc::driver
