#include "placement/search/encoding.h"

#include <algorithm>

namespace eplc::placement {

Encoding::Encoding(const Space& space) : space_(space) {
  for (UnitId unit = 0; unit < space.units(); ++unit) add_unit(unit);
  positions = literals;
  for (const Toll& toll : space.tolls) add_toll(toll);
}

Literal Encoding::beyond(UnitId unit, DeviceId device) const {
  const std::vector<DeviceId>& stops = space_.devices_of(unit);
  const std::size_t passed = std::ranges::upper_bound(stops, device) - stops.begin();
  if (passed == 0) return MinCut::kTrue;
  return passed == stops.size() ? MinCut::kFalse : first_[unit] + passed - 1;
}

void Encoding::imply(Literal when, Literal then) {
  if (when != MinCut::kFalse && then != MinCut::kTrue) implications.emplace_back(when, then);
}

void Encoding::add_unit(UnitId unit) {
  const std::vector<DeviceId>& stops = space_.devices_of(unit);
  first_.push_back(literals);
  literals += stops.size() - 1;
  Literal reached = MinCut::kTrue;
  for (const DeviceId device : stops) {
    items.push_back({reached, beyond(unit, device)});
    imply(beyond(unit, device), reached);
    reached = beyond(unit, device);
    for (const UnitId feeder : space_.problem.feeders[unit]) imply(beyond(feeder, device), reached);
  }
}

void Encoding::add_toll(const Toll& toll) {
  const DeviceId sender = space_.sender(toll);
  Item item{beyond(toll.readers.front(), sender), toll.from ? beyond(*toll.from, sender) : MinCut::kFalse};
  if (toll.readers.size() > 1) {
    item.when = literals++;
    for (const UnitId reader : toll.readers) imply(beyond(reader, sender), item.when);
  }
  items.push_back(item);
}

Placement Encoding::placement(const std::function<bool(Literal)>& value) const {
  Placement devices;
  for (UnitId unit = 0; unit < space_.units(); ++unit) {
    const std::vector<DeviceId>& stops = space_.devices_of(unit);
    devices.push_back(
        *std::find_if(stops.begin(), stops.end() - 1, [&](DeviceId stop) { return !value(beyond(unit, stop)); }));
  }
  return devices;
}

}  // namespace eplc::placement
