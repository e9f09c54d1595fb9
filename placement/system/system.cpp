#include "placement/system/system.h"

#include <algorithm>

namespace eplc::placement {

bool System::leads(DeviceId from, DeviceId to) const {
  std::vector<bool> seen(size());
  for (std::vector<DeviceId> waiting{from}; !waiting.empty();) {
    const DeviceId at = waiting.back();
    waiting.pop_back();
    if (seen[at]) continue;
    seen[at] = true;
    for (const SystemLink& link : links) {
      if (link.from == at) waiting.push_back(link.to);
    }
  }
  return seen[to];
}

std::string symbol_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace eplc::placement
