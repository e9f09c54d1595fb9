#include "placement/model/scheme.h"

#include <algorithm>

namespace eplc::placement {
namespace {

using OfDevice = Load::OfDevice;
using OfLink = Load::OfLink;

/// How many devices send on a link, looking through those that only forward.
double origins_of(const Space& space, LinkId id) {
  const System& system = space.problem.system;
  const DeviceId from = system.links[id].from;
  if (!system[from].forward_only) return system[from].count;
  double origins = 0;
  for (LinkId earlier = 0; earlier < id; ++earlier) {
    if (space.routing.usable[earlier] && system.links[earlier].to == from) origins += origins_of(space, earlier);
  }
  return origins;
}

/// A receiver keeps the state of a link once for each sender.
double copies_at(const Space& space, LinkId id, End end) {
  const SystemLink& link = space.problem.system.links[id];
  const SystemNode& node = space.problem.system[end == End::sender ? link.from : link.to];
  if (node.forward_only) return 0;
  return end == End::sender ? 1 : std::ceil(origins_of(space, id) / node.count);
}

class Charger {
 public:
  Charger(const Scheme& scheme, ir::Outlook outlook, std::vector<Charge>& charges)
      : scheme_(scheme), space_(scheme.space), system_(scheme.system()), outlook_(outlook), charges_(charges) {}

  void add(ItemId item) {
    if (item < space_.stops.size()) add_stop(space_.stops[item]);
    if (const Fare* fare = space_.fare(item)) add_fare(*fare, space_.toll(item).link);
  }

 private:
  void add(std::uint32_t axis, double amount) {
    if (amount > 0) charges_.push_back({axis, amount});
  }
  void add(LinkId link, OfLink what, double amount) { add(Load::axis(system_, link, what), amount); }
  void add(DeviceId device, const Footprint& footprint, double copies) {
    add(Load::axis(device, OfDevice::ram), copies * static_cast<double>(footprint.ram_bytes));
    add(Load::axis(device, OfDevice::flash), std::min(copies, 1.0) * static_cast<double>(footprint.flash_bytes));
  }

  void add_stop(const Stop& stop) {
    const Effort effort =
        outlook_ == ir::Outlook::mean ? stop.effort : effort_on(space_.problem, stop.unit, stop.device, outlook_);
    add(Load::axis(stop.device, OfDevice::instructions), effort.instructions);
    add(Load::axis(stop.device, OfDevice::events), effort.events);
    add(Load::axis(stop.device, OfDevice::compute_mw), effort.compute_mw);
    add(Load::axis(stop.device, OfDevice::sensing_mw), effort.sensing_mw);
    add(stop.device, stop.footprint, 1);
    const ClockNeed need = space_.problem.needs[stop.unit];
    for (LinkId link = 0; link < system_.links.size() && need != ClockNeed::none; ++link) {
      if (!space_.upstream[stop.device][link] || scheme_.schedule.links[link].progress) continue;
      if (need == ClockNeed::timers || origins_of(space_, link) > 1) add(link, OfLink::clocks, 1);
    }
  }

  Traffic traffic(const Fare& fare, LinkId id, bool urgent) const {
    const SystemLink& link = system_.links[id];
    if (outlook_ == ir::Outlook::mean) return traffic_of(fare.estimate, link.transport, scheme_.setting(id), urgent);
    const ir::Estimate& all = space_.problem.estimate(space_.problem.wires[fare.wire].producer, outlook_);
    return traffic_of(sent_by_one(all, system_[link.from].count), link.transport, scheme_.setting(id), urgent);
  }

  void add_fare(const Fare& fare, LinkId link) {
    const std::int64_t urgent_below_ms = scheme_.schedule.links[link].urgent_below_ms;
    if (fare.urgent_below_ms) {
      if (fare.urgent_below_ms == urgent_below_ms) add(link, OfLink::urgent, traffic(fare, link, true).urgent);
      return;
    }
    const Traffic sent = traffic(fare, link, fare.patience_ms < urgent_below_ms);
    add(link, OfLink::bytes, sent.bytes);
    add(link, OfLink::deliveries, sent.deliveries);
    add(link, OfLink::values, sent.values);
    add(link, OfLink::bursts, sent.bursts);
    add(link, OfLink::urgent, sent.urgent);
    if (!space_.routing.needed[link]) add(link, OfLink::channels, 1);
    add_channel_end(fare, link, End::sender, system_.links[link].from);
    add_channel_end(fare, link, End::receiver, system_.links[link].to);
  }

  void add_channel_end(const Fare& fare, LinkId link, End end, DeviceId device) {
    const Problem& problem = space_.problem;
    const ir::NodeId producer = problem.wires[fare.wire].producer;
    const ir::Room& room = problem.bounds.rooms[producer];
    Footprint footprint = channel_footprint(problem.graph, producer, room, scheme_.codecs[link], end, system_[device]);
    if (end == End::receiver && is_microcontroller(system_[device].profile) && room.step) {
      footprint += text_footprint({.scratch = room.step->text_bytes});
    }
    add(device, footprint, copies_at(space_, link, end));
  }

  const Scheme& scheme_;
  const Space& space_;
  const System& system_;
  ir::Outlook outlook_;
  std::vector<Charge>& charges_;
};

class Pricer {
 public:
  Pricer(const Scheme& scheme, std::span<const double> load, ir::Outlook outlook)
      : scheme_(scheme), system_(scheme.system()), load_(load), outlook_(outlook), bursts_in_(system_.size()) {}

  Prices run(std::span<const double> full_shares) {
    prices_.devices.reserve(system_.size());
    prices_.memory.reserve(system_.size());
    for (DeviceId device = 0; device < system_.size(); ++device) add_device(device);
    prices_.links.resize(system_.links.size());
    prices_.progress.resize(system_.links.size());
    for (LinkId link = 0; link < system_.links.size(); ++link) {
      if (!scheme_.space.routing.needed[link] && of(link, OfLink::channels) == 0) continue;
      add_link(link, full_shares.empty() ? std::nullopt : std::optional(full_shares[link]));
    }
    return std::move(prices_);
  }

 private:
  double of(DeviceId device, OfDevice what) const { return load_[Load::axis(device, what)]; }
  double of(LinkId link, OfLink what) const { return load_[Load::axis(system_, link, what)]; }

  static std::uint64_t whole(double bytes) { return static_cast<std::uint64_t>(std::min(bytes, 1e18)); }

  void add_device(DeviceId device) {
    const Effort effort{.instructions = of(device, OfDevice::instructions),
                        .events = of(device, OfDevice::events),
                        .compute_mw = of(device, OfDevice::compute_mw),
                        .sensing_mw = of(device, OfDevice::sensing_mw)};
    prices_.devices.push_back({idle_mw(system_[device], outlook_), effort});
    prices_.memory.push_back({whole(of(device, OfDevice::ram)), whole(of(device, OfDevice::flash))});
    if (scheme_.space.occupied[device]) prices_.memory.back() += program_footprint(system_[device]);
  }

  void add_link(LinkId id, std::optional<double> full_share) {
    const SystemLink& link = system_.links[id];
    const Traffic traffic{.bytes = of(id, OfLink::bytes),
                          .deliveries = of(id, OfLink::deliveries),
                          .values = of(id, OfLink::values),
                          .bursts = of(id, OfLink::bursts),
                          .urgent = of(id, OfLink::urgent)};
    prices_.progress[id] = scheme_.schedule.links[id].progress || of(id, OfLink::clocks) > 0;
    const LinkUse use{scheme_.setting(id), prices_.progress[id], bursts_in_[link.from], full_share};
    LinkPrice& price = prices_.links[id].emplace(
        price_link(traffic, use, link.transport, system_[link.from], system_[link.to], outlook_));
    // The greater of two shares is not concave.
    if (full_share && link.transport.lora) price.load = price.airtime / link.transport.lora->duty_cycle;
    const double senders = static_cast<double>(system_[link.from].count) / system_[link.to].count;
    bursts_in_[link.to] += price.bursts_per_s * senders;
    add_end(id, traffic, End::sender, price.sender);
    add_end(id, traffic, End::receiver, price.receiver * senders);
  }

  void add_end(LinkId id, const Traffic& traffic, End end, EndPrice price) {
    const SystemLink& link = system_.links[id];
    const DeviceId device = end == End::sender ? link.from : link.to;
    if (system_[device].forward_only) price.instructions = price.codec_mw = 0;
    prices_.devices[device].links += price;
    const Footprint one = link_footprint(traffic, scheme_.setting(id), link.transport, end, system_[device]);
    const double copies = copies_at(scheme_.space, id, end);
    prices_.memory[device] += {whole(copies * static_cast<double>(one.ram_bytes)), copies > 0 ? one.flash_bytes : 0};
  }

  const Scheme& scheme_;
  const System& system_;
  std::span<const double> load_;
  ir::Outlook outlook_;
  std::vector<double> bursts_in_;
  Prices prices_;
};

}  // namespace

std::optional<LinkId> Scheme::slows(const Stop& stop) const {
  if (space.problem.needs[stop.unit] != ClockNeed::timers) return std::nullopt;
  for (LinkId link = 0; link < schedule.links.size(); ++link) {
    const bool is_urgent = space.routing.tracks[stop.unit].limit_ms < schedule.links[link].urgent_below_ms;
    if (is_urgent && space.upstream[stop.device][link]) return link;
  }
  return std::nullopt;
}

Tariff::Tariff(const Scheme& scheme) : axes_(Load::axes(scheme.system())), starts_{0} {
  Charger charger(scheme, ir::Outlook::mean, charges_);
  for (ItemId item = 0; item < scheme.space.items(); ++item) {
    charger.add(item);
    starts_.push_back(charges_.size());
  }
}

Amounts Tariff::load_of(const std::vector<ItemId>& items) const {
  Amounts load(axes_);
  for (const ItemId item : items) {
    for (const Charge& charge : of(item)) load[charge.axis] += charge.amount;
  }
  return load;
}

Amounts load_of(const Scheme& scheme, const std::vector<ItemId>& items, ir::Outlook outlook) {
  std::vector<Charge> charges;
  Charger charger(scheme, outlook, charges);
  for (const ItemId item : items) charger.add(item);
  Amounts load(Load::axes(scheme.system()));
  for (const Charge& charge : charges) load[charge.axis] += charge.amount;
  return load;
}

Prices price(const Scheme& scheme, std::span<const double> load, ir::Outlook outlook,
             std::span<const double> full_shares) {
  return Pricer(scheme, load, outlook).run(full_shares);
}

Prices prices_of(const Scheme& scheme, const Placement& placement, ir::Outlook outlook) {
  return price(scheme, load_of(scheme, scheme.space.items_of(placement), outlook), outlook);
}

Layout layout_of(const Scheme& scheme, const Placement& placement) {
  const Space& space = scheme.space;
  const Prices prices = prices_of(scheme, placement);
  Layout layout{.placement = placement, .memory = prices.memory};
  for (LinkId link = 0; link < prices.links.size(); ++link)
    layout.links.push_back({scheme.setting(link), prices.progress[link]});
  for (const ItemId item : space.items_of(placement)) {
    const Fare* fare = space.fare(item);
    if (fare == nullptr || fare->urgent_below_ms) continue;
    const Toll& toll = space.toll(item);
    Crossing crossing{fare->wire, toll.link, toll.readers};
    std::erase_if(crossing.readers, [&](UnitId reader) { return placement[reader] <= space.sender(toll); });
    crossing.urgent = std::ranges::any_of(crossing.readers, [&](UnitId reader) {
      return space.routing.tracks[reader].patience_ms < scheme.schedule.links[toll.link].urgent_below_ms;
    });
    layout.crossings.push_back(std::move(crossing));
  }
  return layout;
}

}  // namespace eplc::placement
