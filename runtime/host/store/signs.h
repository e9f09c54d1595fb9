#pragma once

#include <string>

#include "runtime/host/net/endpoint.h"

// What other programs look for in a node's state folder.
namespace eplc::host {

/// Where the program with that state folder answers.
inline Endpoint status_endpoint(const std::string& folder, Endpoint::Kind kind) {
  return {kind, folder + "/status.sock", 0, "", Endpoint::Security::automatic, folder};
}

/// Appears once a retired program has finished.
inline constexpr const char* kRetiredFile = "retired";

}  // namespace eplc::host
