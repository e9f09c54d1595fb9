#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "placement/system/record.h"

// The keys that say where a running node finds its links, sources and sinks. No plan depends on them, so they are only
// kept here, and the driver reads them.
namespace eplc::placement {

using Wiring = std::vector<Json>;
using WiringKeys = std::span<const char* const>;

inline constexpr std::array kNodeWiring{"state", "keys",  "files",   "save_files", "metrics", "security",
                                        "late",  "agent", "control", "replica",    "history"};
inline constexpr std::array kLinkWiring{"address", "listen", "security", "spool", "when_full", "pace", "replica"};
inline constexpr std::array kSourceWiring{"read", "map",      "time",     "lateness", "least_lateness",
                                          "idle", "max_skew", "sequence", "security"};
inline constexpr std::array kOutputWiring{"write", "tags", "spool", "when_full", "urgent", "security", "keep", "goal"};

inline std::vector<std::string> with_wiring(std::vector<std::string> keys, WiringKeys wiring) {
  keys.insert(keys.end(), wiring.begin(), wiring.end());
  return keys;
}

/// Null if it is not given.
inline const Json* member_of(const Wiring& wiring, std::string_view key) {
  for (const Json& json : wiring) {
    if (json.key == key) return &json;
  }
  return nullptr;
}

inline Wiring read_wiring(const Record& record, WiringKeys keys) {
  Wiring wiring;
  for (const char* key : keys) {
    if (const Json* json = record.find(key)) wiring.push_back(*json);
  }
  return wiring;
}

}  // namespace eplc::placement
