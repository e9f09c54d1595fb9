#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace eplc::placement {

/// How a program keeps its recent past, for revisions and for the backlog of silent senders.
struct History {
  /// 0 for none.
  std::int64_t ms = 0;
  /// By the name of a source, the position of a field whose values never affect each other. Each is replayed alone.
  std::map<std::string, std::uint32_t> keys;
};

}  // namespace eplc::placement
