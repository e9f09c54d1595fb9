#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/net/endpoint.h"
#include "runtime/host/net/tls.h"

// Reaching the control ports of running nodes.
namespace eplc::driver {

struct ReachOptions {
  /// System files, folders that `eplc compile` wrote, state folders, or `HOST:PORT` of a control port or an agent.
  std::vector<std::string> places;
  /// The folder with the operator's certificate; needed only over IP.
  std::string keys;
  std::string operator_name = "admin";
};

struct RemoteNode {
  /// `NODE` or `NODE/DEVICE`; empty if only its place is known.
  std::string name;
  /// The first that can be reached is used.
  std::vector<host::Endpoint> routes;
  host::Keys keys;

  /// Gives the body of the answer. Fails, naming the node, if it cannot be reached or refuses.
  std::string ask(const std::string& request, std::string_view body = {}, int patience_s = 300) const;
  /// For messages.
  std::string label() const { return name.empty() ? routes.front().text : name; }
};

/// The Linux nodes at those places that have a state folder, a control port or an agent. It reaches none of them.
std::vector<RemoteNode> find_nodes(const ReachOptions& options);

/// The node of that name, or each device of that class; those whose names are not known are asked. Fails if there is
/// none.
std::vector<RemoteNode> find_nodes(const ReachOptions& options, const std::string& name);

}  // namespace eplc::driver
