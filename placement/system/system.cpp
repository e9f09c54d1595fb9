#include "placement/system/system.h"

#include <algorithm>

#include "placement/system/spellings.h"

namespace eplc::placement {

std::optional<DeviceId> System::meeting(DeviceId a, DeviceId b) const {
  while (a != b) {
    DeviceId& earlier = a < b ? a : b;
    if (!nodes[earlier].uplink) return std::nullopt;
    earlier = next(earlier);
  }
  return a;
}

const char* to_string(Objective objective) { return kObjectives.at(ir::index(objective)); }

std::string symbol_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace eplc::placement
