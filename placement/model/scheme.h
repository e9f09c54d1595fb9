#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "placement/model/layout.h"
#include "placement/model/space.h"

namespace eplc::placement {

/// All that a plan decides but the placement: the graph, its routes, and each link's batch and codec.
struct Scheme {
  const Space& space;
  const Schedule& schedule;
  /// Indexed by link.
  std::vector<Codec> codecs;

  const System& system() const { return space.problem.system; }
  LinkSetting setting(LinkId link) const { return {schedule.links[link].batch_ms, codecs[link]}; }
  /// The link whose batches hold up the clock of a stop for longer than its outputs may wait.
  std::optional<LinkId> slows(const Stop& stop) const;
};

/// What a placement asks of one device of each node and of its links. It is the sum of what its items ask, and no price
/// falls when it rises.
struct Load {
  enum class OfDevice : std::uint8_t { instructions, events, compute_mw, sensing_mw, ram, flash, end };
  /// The last two are flags, which matter only in being zero or not. `clocks` counts the timers beyond the link.
  enum class OfLink : std::uint8_t { bytes, deliveries, values, bursts, urgent, channels, clocks, end };

  static std::uint32_t axis(DeviceId device, OfDevice what) {
    return (device * ir::index(OfDevice::end)) + ir::index(what);
  }
  static std::uint32_t axis(const System& system, LinkId link, OfLink what) {
    return first_link_axis(system) + (link * ir::index(OfLink::end)) + ir::index(what);
  }
  static std::uint32_t first_link_axis(const System& system) { return system.size() * ir::index(OfDevice::end); }
  static bool is_flag(const System& system, std::uint32_t axis) {
    return axis >= first_link_axis(system) &&
           (axis - first_link_axis(system)) % ir::index(OfLink::end) >= ir::index(OfLink::channels);
  }
  static std::uint32_t axes(const System& system) { return axis(system, system.links.size(), OfLink{}); }
};

using Amounts = std::vector<double>;

struct Charge {
  std::uint32_t axis = 0;
  double amount = 0;
};

/// What each item of a scheme adds to the load.
class Tariff {
 public:
  explicit Tariff(const Scheme& scheme);

  std::span<const Charge> of(ItemId item) const {
    return {charges_.data() + starts_[item], charges_.data() + starts_[item + 1]};
  }
  Amounts load_of(const std::vector<ItemId>& items) const;
  std::size_t size() const { return charges_.size(); }

 private:
  std::uint32_t axes_;
  std::vector<Charge> charges_;
  std::vector<std::size_t> starts_;
};

/// The same without a tariff, and under any outlook.
Amounts load_of(const Scheme& scheme, const std::vector<ItemId>& items, ir::Outlook outlook);

/// For one device of each node, and for its end of each link.
struct Prices {
  std::vector<DevicePrice> devices;
  std::vector<Footprint> memory;
  /// Nothing if the link carries nothing.
  std::vector<std::optional<LinkPrice>> links;
  std::vector<bool> progress;
};

/// With a `LinkUse::full_share` for each link, prices are concave in the load, and never too high.
Prices price(const Scheme& scheme, std::span<const double> load, ir::Outlook outlook = ir::Outlook::mean,
             std::span<const double> full_shares = {});

Prices prices_of(const Scheme& scheme, const Placement& placement, ir::Outlook outlook = ir::Outlook::mean);
Layout layout_of(const Scheme& scheme, const Placement& placement);

}  // namespace eplc::placement
