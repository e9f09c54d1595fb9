#pragma once

#include <string>
#include <vector>

// The commands that put compiled programs on their machines.
namespace eplc::driver {

struct AuthorityOptions {
  std::string folder;
  /// `NODE`, `NODE/DEVICE` or `operator:NAME`.
  std::vector<std::string> names;
  /// Adds its nodes, and the default operator.
  std::string system;
  /// DNS names and IP addresses, for clients that check a server's.
  std::vector<std::string> hosts;
};

struct DeployOptions {
  /// What `eplc compile` wrote.
  std::string folder;
  std::string keys;
  std::string operator_name = "admin";
  /// `NODE[/DEVICE]=HOST[:PORT]`
  std::vector<std::string> agents;
  std::vector<std::string> only;
  bool abandon = false;
  bool stop = false;
  bool dry_run = false;
};

void make_authority(const AuthorityOptions& options);
void deploy(const DeployOptions& options);

/// Serves as an agent; or, given `--build PROCESSOR -o FILE`, writes one that needs no eplc.
void agent(const std::vector<std::string>& arguments);

}  // namespace eplc::driver
