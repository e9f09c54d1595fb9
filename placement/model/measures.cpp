#include "placement/model/measures.h"

#include <algorithm>

namespace eplc::placement {
namespace {

using Kind = Objection::Kind;

}  // namespace

double burst_cost(const System& system, const SystemLink& link) {
  const SystemNode& from = system[link.from];
  const SystemNode& to = system[link.to];
  constexpr std::int64_t kWeekMs = 7 * 24 * 3'600'000;
  const LinkUse rare{{kWeekMs, codecs_of(link.transport, from, to).front()}, true};
  const LinkPrice price = price_link({}, rare, link.transport, from, to, ir::Outlook::mean);
  const auto weight = [](const SystemNode& node) { return node.battery_mj ? kBatteryWeight : 1; };
  return from.count * ((weight(from) * price.sender.power_mw()) + (weight(to) * price.receiver.power_mw()));
}

Measures::Measures(const System& system) : system_(system), limits_{{Kind::latency}} {
  for (DeviceId device = 0; device < system.size(); ++device) {
    const SystemNode& node = system[device];
    limits_.insert(limits_.end(), {{Kind::ram, device}, {Kind::processor, device}});
    if (node.flash_bytes > 0) limits_.push_back({Kind::flash, device});
    if (node.min_life_s) limits_.push_back({Kind::battery_life, device});
  }
  for (LinkId link = 0; link < system.links.size(); ++link) limits_.push_back({Kind::link, link});
}

std::vector<double> Measures::of(const Scheme& scheme, const Prices& prices) const {
  std::vector<double> all(size());
  const auto add = [&](Objective objective, double amount) { all[ir::index(objective)] += amount; };
  for (DeviceId device = 0; device < system_.size(); ++device) {
    const SystemNode& node = system_[device];
    const DevicePrice& price = prices.devices[device];
    const double power_mw = node.count * (price.operators.power_mw() + price.links.power_mw());
    add(Objective::battery, (node.battery_mj ? kBatteryWeight : 1) * power_mw);
    add(Objective::energy, power_mw);
    add(Objective::money, node.count * money_per_month(node, price.instructions_per_s()));
  }
  for (LinkId link = 0; link < system_.links.size(); ++link) {
    if (!prices.links[link]) continue;
    const double senders = system_[system_.links[link].from].count;
    add(Objective::bandwidth, senders * prices.links[link]->bytes_per_s);
    add(Objective::money, senders * prices.links[link]->money_per_month);
  }
  add(Objective::latency, static_cast<double>(scheme.schedule.total_latency_ms));
  for (std::size_t i = 0; i < limits_.size(); ++i) all[kFirstLimit + i] = usage(limits_[i], scheme, prices);
  return all;
}

double Measures::usage(const Limit& limit, const Scheme& scheme, const Prices& prices) const {
  if (limit.kind == Kind::latency) return scheme.schedule.lateness;
  if (limit.kind == Kind::link) return prices.links[limit.of] ? prices.links[limit.of]->load : 0;
  const SystemNode& node = system_[limit.of];
  const auto share = [](std::uint64_t used, std::uint64_t of) {
    return static_cast<double>(used) / std::max(static_cast<double>(of), 1.0);
  };
  if (node.scales_out() && (limit.kind == Kind::ram || limit.kind == Kind::processor)) return 0;
  if (limit.kind == Kind::ram) return share(prices.memory[limit.of].ram_bytes, node.ram_bytes);
  if (limit.kind == Kind::flash) return share(prices.memory[limit.of].flash_bytes, node.flash_bytes);
  if (limit.kind == Kind::processor) return cpu_load(node, prices.devices[limit.of].instructions_per_s());
  return node.min_life_s.value() * prices.devices[limit.of].power_mw() / node.battery_mj.value();
}

std::vector<std::uint32_t> Measures::device_axes(std::size_t measure) const {
  using OfDevice = Load::OfDevice;
  const auto [kind, device] = limit(measure);
  if (kind == Kind::ram) return {Load::axis(device, OfDevice::ram)};
  if (kind == Kind::flash) return {Load::axis(device, OfDevice::flash)};
  if (kind == Kind::processor) return {Load::axis(device, OfDevice::instructions)};
  if (kind == Kind::battery_life)
    return {Load::axis(device, OfDevice::compute_mw), Load::axis(device, OfDevice::sensing_mw)};
  return {};
}

}  // namespace eplc::placement
