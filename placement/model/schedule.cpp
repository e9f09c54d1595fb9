#include "placement/model/schedule.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "placement/cost/prices.h"
#include "placement/fleet/links.h"
#include "placement/model/measures.h"

namespace eplc::placement {
namespace {

/// For a link whose batch no output waits for.
constexpr std::int64_t kUsualBatchMs = 1000;
constexpr std::int64_t kLongestBatchMs = 7 * 24 * 3'600'000;
constexpr std::size_t kMostUrgencies = 4;
constexpr std::array kHastes{1.0 / 4, 1.0 / 16, 1.0 / 64};

/// Outputs that wait for the same links.
struct Errand {
  DeviceId to = 0;
  std::int64_t limit_ms = 0;
  LinkSet links;
  /// Those where urgency is of no use: before a node that waits for all its senders, or a link with set batches.
  LinkSet held;

  bool operator==(const Errand&) const = default;
};

struct Policy {
  /// Links more than this many hops from a source relay.
  std::uint32_t hops = 0;
  std::int64_t urgent_below_ms = 0;
  /// The devices of a class report progress, so that their receiver need not wait for those that are silent.
  bool heartbeats = true;
  /// The share that it uses of the time that is to spare.
  double haste = 1;
};

std::int64_t whole_ms(double seconds) { return std::llround(seconds * 1000); }

class Scheduler {
 public:
  Scheduler(const Problem& problem, const Routing& routing, const std::map<LinkId, Cadence>& fixed)
      : problem_(problem), system_(problem.system), routing_(routing), fixed_(fixed), hops_(system_.size()) {
    for (DeviceId device = 0; device < system_.size(); ++device) {
      const bool reads = !system_[device].forward_only;
      merges_.push_back(reads && routing.feeds(problem, device) > 1);
      gathers_.push_back(reads && routing.gathers(system_, device));
    }
    for (LinkId id = 0; id < system_.links.size(); ++id) {
      if (routing.usable[id]) usable_.push_back(id);
      weight_.push_back(std::sqrt(std::max(burst_cost(system_, system_.links[id]), 1e-30)));
    }
    count_hops();
    for (const Output& output : problem.outputs) errand_of_.push_back(add_errand(output));
  }

  std::vector<Schedule> all() const {
    std::vector<Schedule> schedules;
    const auto add = [&](Policy policy) {
      for (const bool heartbeats : {true, false}) {
        policy.heartbeats = heartbeats;
        Schedule schedule = follow(policy);
        const auto is_same = [&](const Schedule& other) {
          return other.links == schedule.links && other.total_latency_ms <= schedule.total_latency_ms;
        };
        if (std::ranges::none_of(schedules, is_same)) schedules.push_back(std::move(schedule));
      }
    };
    for (const std::int64_t urgency : urgencies()) {
      for (std::uint32_t hops = 0; hops <= std::ranges::max(hops_); ++hops) add({hops, urgency});
    }
    for (const double haste : kHastes) add({.haste = haste});
    add({.urgent_below_ms = kNoLimit});
    return schedules;
  }

 private:
  /// For each device, the links between it and the nearest source before it.
  void count_hops() {
    std::set<DeviceId> origins;
    for (const auto& [source, limits] : problem_.deployment.declarations.sources)
      origins.insert(problem_.deployment.homes.at(source));
    for (const LinkId id : usable_) {
      const SystemLink& link = system_.links[id];
      if (!origins.contains(link.to)) hops_[link.to] = std::max(hops_[link.to], hops_[link.from] + 1);
    }
  }

  std::size_t add_errand(const Output& output) {
    Errand errand{output.to, output.limit_ms, routing_.tracks[problem_.unit_of[output.sink]].links};
    for (const LinkId id : usable_) {
      const SystemLink& link = system_.links[id];
      if (!errand.links[id]) continue;
      if (merges_[link.to] || gathers_[link.to]) errand.held |= routing_.upstream(system_, link.to);
      if (!link.transport.batches_s.empty()) errand.held |= routing_.upstream(system_, link.from).set(id);
    }
    errand.links |= errand.held;
    const std::size_t position = std::ranges::find(errands_, errand) - errands_.begin();
    if (position == errands_.size()) errands_.push_back(errand);
    return position;
  }

  /// Nothing is urgent; or what is below one of the limits, of which a few are taken from the tightest to the loosest.
  std::vector<std::int64_t> urgencies() const {
    std::set<std::int64_t> distinct;
    for (const Errand& errand : errands_) distinct.insert(errand.limit_ms);
    const std::vector<std::int64_t> limits(distinct.begin(), distinct.end());
    std::vector<std::int64_t> picked{0};
    const std::size_t steps = std::min(kMostUrgencies, limits.size());
    for (std::size_t step = 1; step < steps; ++step) picked.push_back(limits[step * (limits.size() - 1) / (steps - 1)]);
    return picked;
  }

  bool relays(LinkId id, const Policy& policy) const {
    const SystemLink& link = system_.links[id];
    return system_[link.from].forward_only || (hops_[link.from] > policy.hops && link.transport.batches_s.empty());
  }

  std::int64_t shortest_batch(LinkId id) const {
    const std::vector<double>& batches_s = system_.links[id].transport.batches_s;
    return batches_s.empty() ? 1 : std::max<std::int64_t>(1, whole_ms(std::ranges::min(batches_s)));
  }

  /// The longest batch that the link has within `allowed_ms`, or else its shortest.
  std::int64_t batch_within(LinkId id, std::int64_t allowed_ms) const {
    const std::vector<double>& batches_s = system_.links[id].transport.batches_s;
    std::int64_t batch = batches_s.empty() ? std::min(allowed_ms, kLongestBatchMs) : 0;
    for (const double seconds : batches_s) {
      if (whole_ms(seconds) <= allowed_ms) batch = std::max(batch, whole_ms(seconds));
    }
    return std::max(batch, shortest_batch(id));
  }

  std::int64_t delay_ms(LinkId id, const Policy& policy) const {
    const SystemLink& link = system_.links[id];
    const bool waits_out = gathers_[link.to] && !merges_[link.to] && !policy.heartbeats;
    return whole_ms(link.transport.delay_s + (waits_out ? grace_s(system_[link.to], 0, false) : 0));
  }

  /// Where load is shed or moved, queues need time too: nothing is done until they form.
  double share_for_batches(LinkId id) const {
    if (problem_.deployment.drops.all.empty() && std::ranges::none_of(system_.links, &SystemLink::balance)) return 1;
    return system_[system_.links[id].from].battery_mj ? 0.5 : 0.125;
  }

  /// The sum of `cost / wait` over the links of a path is least when each waits as the root of its cost.
  std::int64_t allowance(LinkId id, const Errand& errand, std::int64_t spent_ms, const Policy& policy) const {
    std::vector<std::int64_t> least_ms(system_.size());
    std::vector<double> weights(system_.size());
    for (auto later = usable_.rbegin(); *later != id; ++later) {
      if (!errand.links[*later]) continue;
      const SystemLink& link = system_.links[*later];
      const bool waits = !relays(*later, policy);
      const std::int64_t least = delay_ms(*later, policy) + (waits ? shortest_batch(*later) : 0);
      least_ms[link.from] = std::max(least_ms[link.from], least + least_ms[link.to]);
      weights[link.from] = std::max(weights[link.from], (waits ? weight_[*later] : 0) + weights[link.to]);
    }
    const DeviceId to = system_.links[id].to;
    const std::int64_t spare = errand.limit_ms - spent_ms - delay_ms(id, policy) - least_ms[to];
    const double share = policy.haste * share_for_batches(id) * (weight_[id] / (weight_[id] + weights[to]));
    return static_cast<std::int64_t>(static_cast<double>(spare) * share);
  }

  /// For each errand, when its rows are at each device.
  using Arrivals = std::vector<std::vector<std::int64_t>>;

  Cadence cadence_of(LinkId id, const Arrivals& arrivals, const Policy& policy) const {
    if (const auto fixed = fixed_.find(id); fixed != fixed_.end()) return fixed->second;
    const SystemLink& link = system_.links[id];
    if (relays(id, policy)) return {};
    if (!link.transport.batches_s.empty() && policy.urgent_below_ms == kNoLimit) return {shortest_batch(id)};
    Cadence cadence{.urgent_below_ms = policy.urgent_below_ms};
    for (const Errand& errand : errands_) {
      if (errand.held[id]) cadence.urgent_below_ms = std::min(cadence.urgent_below_ms, errand.limit_ms);
    }
    std::int64_t allowed_ms = kNoLimit;
    bool any_urgent = false;
    for (std::size_t i = 0; i < errands_.size(); ++i) {
      if (!errands_[i].links[id]) continue;
      const bool urgent = errands_[i].limit_ms < cadence.urgent_below_ms;
      any_urgent |= urgent;
      if (!urgent) allowed_ms = std::min(allowed_ms, allowance(id, errands_[i], arrivals[i][link.from], policy));
    }
    if (!any_urgent) cadence.urgent_below_ms = 0;
    if (allowed_ms == kNoLimit && hops_[link.from] > 0 && link.transport.batches_s.empty()) return {};
    cadence.batch_ms = batch_within(id, allowed_ms == kNoLimit ? kUsualBatchMs : allowed_ms);
    return cadence;
  }

  /// A device learns the time from its frames: to merge its senders, to end the batches that it sends, or to pass on.
  void add_progress(Schedule& schedule, const Policy& policy) const {
    std::vector<bool> needs_time(system_.size());
    for (auto id = usable_.rbegin(); id != usable_.rend(); ++id) {
      const SystemLink& link = system_.links[*id];
      Cadence& cadence = schedule.links[*id];
      cadence.progress = needs_time[link.to] || merges_[link.to] || (gathers_[link.to] && policy.heartbeats);
      if (cadence.progress || cadence.batch_ms > 0) needs_time[link.from] = true;
    }
  }

  Schedule follow(const Policy& policy) const {
    Schedule schedule{.links = std::vector<Cadence>(system_.links.size()),
                      .hasty = policy.haste < 1 || policy.urgent_below_ms == kNoLimit};
    Arrivals arrivals(errands_.size(), std::vector<std::int64_t>(system_.size()));
    for (const LinkId id : usable_) {
      const SystemLink& link = system_.links[id];
      const Cadence& cadence = schedule.links[id] = cadence_of(id, arrivals, policy);
      for (std::size_t i = 0; i < errands_.size(); ++i) {
        if (!errands_[i].links[id]) continue;
        const bool urgent = errands_[i].limit_ms < cadence.urgent_below_ms && !errands_[i].held[id];
        const std::int64_t takes_ms = (urgent ? 0 : cadence.batch_ms) + delay_ms(id, policy);
        arrivals[i][link.to] = std::max(arrivals[i][link.to], arrivals[i][link.from] + takes_ms);
      }
    }
    add_progress(schedule, policy);
    for (const std::size_t i : errand_of_) {
      const std::int64_t latency_ms = schedule.latency_ms.emplace_back(arrivals[i][errands_[i].to]);
      schedule.total_latency_ms += latency_ms;
      schedule.lateness = std::max(schedule.lateness, static_cast<double>(latency_ms) /
                                                          std::max(static_cast<double>(errands_[i].limit_ms), 0.5));
    }
    return schedule;
  }

  const Problem& problem_;
  const System& system_;
  const Routing& routing_;
  const std::map<LinkId, Cadence>& fixed_;
  std::vector<LinkId> usable_;
  std::vector<double> weight_;
  std::vector<std::uint32_t> hops_;
  std::vector<bool> merges_;
  std::vector<bool> gathers_;
  std::vector<Errand> errands_;
  /// Indexed by output.
  std::vector<std::size_t> errand_of_;
};

}  // namespace

std::vector<Schedule> schedules_of(const Problem& problem, const Routing& routing,
                                   const std::map<LinkId, Cadence>& fixed) {
  return Scheduler(problem, routing, fixed).all();
}

}  // namespace eplc::placement
