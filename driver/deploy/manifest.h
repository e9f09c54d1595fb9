#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "placement/plan.h"

// `deploy.json`: what `eplc compile` tells `eplc deploy`.
namespace eplc::driver {

inline constexpr const char* kManifestFile = "deploy.json";

struct DeployedNode {
  enum class Kind : std::uint8_t { linux_program, app, firmware };

  std::string name;
  Kind kind = Kind::linux_program;
  std::uint32_t count = 1;
  /// `HOST[:PORT]`, by `NODE` or `NODE/DEVICE`.
  std::map<std::string, std::string> agents;
  /// The nodes that it sends to.
  std::vector<std::string> receivers;
  /// Of an app, as JSON.
  std::string configuration;
  /// The state folders and the control ports that the system file gives it and its replica.
  std::vector<std::string> states;
  std::vector<std::string> controls;
};

std::string print_manifest(const placement::Plan& plan);

/// The nodes that run anything, each after those that it sends to.
std::vector<DeployedNode> read_manifest(const std::string& folder);

}  // namespace eplc::driver
