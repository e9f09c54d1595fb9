#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/host/control/protocol.h"
#include "runtime/host/net/tls.h"

namespace eplc::host {

inline constexpr std::uint32_t kAgentPort = 7400;

/// The answer to `GET /` of the agent of a replica.
inline constexpr const char* kReplicaIsReady = "ready, as the replica";

struct AgentOptions {
  /// The agent has its node's identity.
  Keys keys;
  std::string root;
  Endpoint listen;
  /// Where systemd looks for units; empty if the agent keeps the programs running itself.
  std::string units;
  /// How long a new program must stay up.
  core::Time trial_ms = 2000;
  /// For each program that it starts.
  std::vector<std::string> arguments;
  /// It runs the second of its node's two programs.
  bool is_replica = false;
  bool help = false;
};

/// Makes the paths absolute. Throws `UsageError`.
AgentOptions parse_agent_options(const std::vector<std::string>& arguments);

inline constexpr const char* kAgentHelp =
    R"(Takes programs from `eplc deploy`, and keeps one node running on this machine.

  --node NODE[/DEVICE]     which node this is
  --replica                this machine runs the node's replica
  --keys FOLDER            ca.pem, and the node's certificate and key
  --root FOLDER            where to keep programs, state and logs
  --listen [ADDRESS:]PORT  by default port 7400, on loopback
  --systemd FOLDER         run programs as units there, such as ~/.config/systemd/user
  --trial DURATION         how long a new program must stay up; by default 2 s, and 60 s at most
  -- ARGUMENT...           more arguments for the node's program
)";

}  // namespace eplc::host
