#include "driver/control/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "driver/control/replica_wiring.h"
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
  for (const std::string& state : node.states) own.push_back(local_route(state));
  for (const std::string& control : node.controls) own.push_back(ip_route(control));
  std::map<std::string, std::vector<Endpoint>> routes;
  if (!own.empty() && (node.agents.empty() || node.count == 1)) routes[node.name] = own;
  for (const auto& [name, address] : node.agents)
    routes[without_replica_suffix(name)].push_back(parse_agent_address(address));
  for (auto& [name, ways] : routes) nodes.push_back({name, std::move(ways)});
}

std::vector<std::string> settings_of(const placement::SystemNode& node, const char* key) {
  std::vector<std::string> values;
  for (const placement::Wiring& wiring : {node.wiring, replica_of(node).value_or(placement::Wiring())}) {
    if (const placement::Json* json = placement::member_of(wiring, key)) values.push_back(json->text);
  }
  return values;
}

std::vector<DeployedNode> nodes_of_system(const std::string& path) {
  ir::Sources sources;
  ir::Diagnostics diagnostics;
  const auto system = placement::read_system(read_source(path, sources), sources, diagnostics);
  std::vector<DeployedNode> nodes;
  for (const placement::SystemNode& node : system ? system->nodes : std::vector<placement::SystemNode>()) {
    nodes.push_back({.name = node.name,
                     .count = node.count,
                     .agents = read_agents(node, diagnostics),
                     .states = settings_of(node, "state"),
                     .controls = settings_of(node, "control")});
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

/// Only a route that has not passed the request to a node lets the next be tried.
host::HttpResponse deliver(const RemoteNode& node, const std::string& request, std::string_view body, int patience_s) {
  const std::string server = node.name.empty() ? host::kAnyNode : node.name.substr(0, node.name.find('/'));
  std::vector<std::string> obstacles;
  for (const Endpoint& route : node.routes) {
    std::optional<host::Stream> stream;
    try {
      if (route.is_ip() && node.keys.folder.empty()) throw host::Error(route.text + " needs --keys FOLDER");
      stream = host::dial(route, node.keys, server);
    } catch (const host::Error& error) {
      obstacles.emplace_back(error.what());
      continue;
    }
    host::limit_waiting(stream->file(), patience_s);
    host::HttpResponse response = host::exchange(*stream, std::string(host::kControlRequest) + request,
                                                 host::control_headers(node.keys.name, node.name), body);
    if (response.status != host::kNotPassedOn) return response;
    obstacles.push_back(host::printable(response.body));
  }
  throw host::Error(fmt::format("{}", fmt::join(obstacles, "; ")));
}

}  // namespace

std::string RemoteNode::ask(const std::string& request, std::string_view body, int patience_s) const try {
  if (body.size() > host::kLargestRequestMiB << 20)
    throw host::Error(fmt::format("a request has {} MiB at most", host::kLargestRequestMiB));
  std::signal(SIGPIPE, SIG_IGN);
  host::HttpResponse response = deliver(*this, request, body, patience_s);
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
