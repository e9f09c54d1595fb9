#pragma once

#include <string>
#include <vector>

#include "runtime/core/value.h"
#include "runtime/host/net/endpoint.h"

namespace eplc::host {

/// A node that this one is the witness of.
struct Ward {
  std::string node;
  /// Where to reach each of its two programs; none if they come by their link.
  std::vector<Endpoint> places;
};

/// What a command line says of replicas.
struct ReplicaOptions {
  /// Where the first and the second program meet; empty if the node has no replica.
  std::vector<Endpoint> places;
  bool is_second = false;
  /// It leads without asking anybody.
  bool is_forced = false;
  /// How long each waits for a silent other.
  core::Time patience_ms = 1000;
  /// The node that says which one goes on when they cannot reach each other.
  std::string witness;
  /// Of those places, and of its wards'.
  Endpoint::Security security = Endpoint::Security::tls;
  std::vector<Ward> wards;

  /// False if `name` is none of its options. Throws `UsageError`.
  bool set(const std::string& name, const std::string& value);
};

/// `HOST:PORT`, or a state folder on this machine, which has a `/`. It gives the end that connects. Throws
/// `UsageError`.
Endpoint parse_meeting_place(const std::string& text);

/// The folder in a state folder with what is not copied from one of the two to the other.
inline std::string replica_folder(const std::string& state) { return state + "/replica"; }

inline constexpr const char* kReplicaHelp =
    R"(  --pair PLACE,PLACE         where the node's two programs meet: HOST:PORT of each, or their state folders
  --replica                  be the second of them
  --witness NODE             who decides which one goes on when they cannot reach each other
  --patience DURATION        how long each waits for the other; by default 1 s
  --lead                     lead without asking, when both the other and the witness are gone for good
  --witness-of NODE[=PLACE,PLACE]
                             decide for that node's two; without places, they ask over their link
  --pair-security unencrypted
                             use no TLS at those places
)";

}  // namespace eplc::host
