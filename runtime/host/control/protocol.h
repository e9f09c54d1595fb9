#pragma once

#include <string>
#include <string_view>

#include "runtime/host/net/endpoint.h"

// What the control port, the agent and their clients agree on. A request is `POST /control/NAME`, in HTTP.
namespace eplc::host {

inline constexpr std::string_view kControlRequest = "POST /control/";
inline constexpr std::size_t kLargestRequestMiB = 256;

/// The common name of an operator's certificate begins with this, as that of no node can.
inline constexpr std::string_view kOperatorPrefix = "operator:";

/// On the local socket, for whom its owner asks.
inline constexpr const char* kOperatorHeader = "eplc-operator";
/// The node that the client means to reach, if it knows.
inline constexpr const char* kNodeHeader = "eplc-node";

/// The status with which an agent says that its program takes no requests, as a standby does not.
inline constexpr int kNotPassedOn = 502;

/// Every node answers this request with its name.
inline constexpr const char* kNameRequest = "name";

inline bool is_operator(std::string_view identity) {
  return identity.size() > kOperatorPrefix.size() && identity.substr(0, kOperatorPrefix.size()) == kOperatorPrefix;
}

/// `admin` and `operator:admin` are the same.
inline std::string operator_identity(const std::string& name) {
  return is_operator(name) ? name : std::string(kOperatorPrefix) + name;
}

inline std::string control_headers(const std::string& who, const std::string& node) {
  return std::string(kOperatorHeader) + ": " + who + "\r\n" + kNodeHeader + ": " + node + "\r\n";
}

/// Where the program with that state folder takes requests.
inline Endpoint control_endpoint(const std::string& folder, Endpoint::Kind kind) {
  return {kind, folder + "/control.sock", 0, "", Endpoint::Security::automatic, folder};
}

}  // namespace eplc::host
