#include "placement/model/cost.h"

#include <algorithm>

#include "placement/cost/prices.h"

namespace eplc::placement {
namespace {

constexpr double kBatteryWeight = 1e6;
/// A frame's header, progress and checksum; and a delivery's channel and time.
constexpr double kFrameBytes = 9;
constexpr double kDeliveryBytes = 1;
/// To code and check one byte of a frame, at either end: counted in QEMU for a Cortex-M4 that sends wrist samples.
constexpr double kInstructionsPerByte = 280;

}  // namespace

CostModel::CostModel(const Problem& problem, ir::Outlook outlook)
    : problem_(problem),
      system_(problem.system),
      outlook_(outlook),
      estimates_(problem.estimates.at(ir::index(outlook))),
      work_(problem.units.size()),
      timed_(problem.units.size()) {
  for (const ir::NodeId id : problem.graph.nodes.ids()) {
    work_[problem.unit_of[id]] += estimates_[id].work;
    if (ir::has_timers(problem.graph[id].op)) timed_[problem.unit_of[id]] = true;
  }
}

double CostModel::figure(const Figure& figure) const {
  return std::array{figure.value.mean, figure.value.low, figure.value.high}.at(ir::index(outlook_));
}

double CostModel::weight(DeviceId device) const { return system_[device].battery_mj ? kBatteryWeight : 1; }

double CostModel::instructions(UnitId unit, DeviceId device) const {
  return effort_of(ir::Estimate{.work = work_[unit]}, system_[device], outlook_).instructions;
}

double CostModel::bytes_of(const Wire& wire) const {
  const ir::Estimate& estimate = estimates_[wire.producer];
  return ((estimate.inserts + estimate.removes) * estimate.row_bytes[1]) + (estimate.deliveries * kDeliveryBytes);
}

double CostModel::deliveries_of(const Wire& wire) const { return estimates_[wire.producer].deliveries; }

double CostModel::frames_per_byte(DeviceId link) const {
  return 1 / (system_[link].uplink->transport.payload_bytes - kFrameBytes);
}

std::vector<Demand> CostModel::demands(const Placement& placement) const {
  std::vector<Demand> all(system_.size());
  for (UnitId unit = 0; unit < placement.size(); ++unit) {
    all[placement[unit]].instructions += instructions(unit, placement[unit]);
    all[placement[unit]].needs_time |= timed_[unit];
  }
  for (const auto& [source, limits] : problem_.deployment.declarations.sources) {
    all[placement[problem_.unit_of[source]]].events += limits.rate_hz;
  }
  problem_.for_each_channel(placement, [&](const Wire& wire, DeviceId link) {
    all[link].sends = true;
    all[link].bytes += bytes_of(wire);
    all[link].deliveries += deliveries_of(wire);
  });
  const std::vector<int> feeds = problem_.feeds(placement);
  for (DeviceId device = 0; device < system_.size(); ++device) all[device].needs_time |= feeds[device] > 1;
  return all;
}

/// A device learns the time from its frames: for itself, to end the batches that it sends, or to pass it on.
std::vector<bool> CostModel::needs_progress(const std::vector<Demand>& demands, const Batching& batching) const {
  std::vector<bool> progress(system_.size());
  for (DeviceId link = system_.size(); link-- > 0;) {
    if (!demands[link].sends) continue;
    const DeviceId to = system_.next(link);
    progress[link] = demands[to].needs_time || progress[to] || (demands[to].sends && batching.batch_ms[to] > 0);
  }
  return progress;
}

double CostModel::radio_mw(DeviceId end, DeviceId link, double frames, double bytes) const {
  const Radio& radio = system_[end].profile.radios.at(system_[link].uplink->type);
  return (frames * figure(radio.frame_mj)) + (bytes * figure(radio.byte_mj)) +
         (figure(radio.tail_mw) * std::min(1.0, frames * figure(radio.tail_s)));
}

std::vector<Price> CostModel::prices(const std::vector<Demand>& demands, const Batching& batching) const {
  const std::vector<bool> progress = needs_progress(demands, batching);
  std::vector<Price> all(system_.size());
  std::vector<double> frames_in(system_.size());
  std::vector<double> coded_bytes(system_.size());
  for (DeviceId device = 0; device < system_.size(); ++device) {
    const Demand& demand = demands[device];
    Price& price = all[device];
    if (demand.sends) {
      // Full frames go at once, and each batch ends with one that is partly filled.
      const auto batch_ms = static_cast<double>(batching.batch_ms[device]);
      const double batches = batch_ms > 0 ? 1000 / batch_ms : frames_in[device];
      price.progress = progress[device];
      price.frames_per_s =
          (demand.bytes * frames_per_byte(device)) + (price.progress ? batches : std::min(batches, demand.deliveries));
      price.bytes_per_s = demand.bytes + (price.frames_per_s * kFrameBytes);
      frames_in[system_.next(device)] += price.frames_per_s;
      for (const DeviceId end : {device, system_.next(device)}) {
        all[end].radio_mw += radio_mw(end, device, price.frames_per_s, price.bytes_per_s);
        coded_bytes[end] += price.bytes_per_s;
      }
    }
    const Profile& profile = system_[device].profile;
    const double executed = demand.instructions + (coded_bytes[device] * kInstructionsPerByte);
    price.idle_mw = figure(profile.idle_mw);
    price.sensing_mw = demand.events * figure(profile.event_mj);
    price.compute_mw = executed * figure(profile.instruction_mj);
    price.cpu_load = executed / profile.instructions_per_s.value.mean;
  }
  return all;
}

double CostModel::score(const std::vector<Price>& prices) const {
  double sum = 0;
  for (DeviceId device = 0; device < system_.size(); ++device) sum += weight(device) * prices[device].power_mw();
  return sum;
}

double CostModel::unit_score(UnitId unit, DeviceId device) const {
  return weight(device) * instructions(unit, device) * figure(system_[device].profile.instruction_mj);
}

double CostModel::byte_score(DeviceId link) const {
  const double frames = frames_per_byte(link);
  double sum = 0;
  for (const DeviceId end : {link, system_.next(link)}) {
    const Profile& profile = system_[end].profile;
    const Radio& radio = profile.radios.at(system_[link].uplink->type);
    const double byte_mj = figure(radio.byte_mj) + (kInstructionsPerByte * figure(profile.instruction_mj));
    sum += weight(end) * ((frames * figure(radio.frame_mj)) + ((1 + (frames * kFrameBytes)) * byte_mj));
  }
  return sum;
}

double CostModel::frame_score(DeviceId link) const {
  // So rare that each has its whole tail.
  constexpr double kRare = 1e-6;
  double sum = 0;
  for (const DeviceId end : {link, system_.next(link)}) sum += weight(end) * radio_mw(end, link, kRare, 0) / kRare;
  return sum;
}

}  // namespace eplc::placement
