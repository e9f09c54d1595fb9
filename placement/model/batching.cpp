#include "placement/model/batching.h"

#include <algorithm>
#include <cmath>

namespace eplc::placement {
namespace {

/// For a link that leads to no output.
constexpr double kUsualBatchMs = 1000;
constexpr double kLongestBatchMs = 7 * 24 * 3600e3;

class Scheduler {
 public:
  Scheduler(const Problem& problem, const std::vector<double>& frame_cost)
      : system_(problem.system), frame_cost_(frame_cost), usable_(system_.size()), hops_(system_.size()) {
    const Placement raw = problem.raw();
    for (const Wire& wire : problem.wires) {
      const DeviceId end = problem.end_of(wire, raw);
      for (DeviceId link = problem.reach[wire.from].first; link != end; link = system_.next(link)) usable_[link] = true;
    }
    std::vector<bool> has_source(system_.size());
    for (const auto& [source, limits] : problem.deployment.declarations.sources) {
      has_source[problem.deployment.homes.at(source)] = true;
    }
    for (DeviceId link = 0; link < system_.size(); ++link) {
      if (!usable_[link] || has_source[system_.next(link)]) continue;
      hops_[system_.next(link)] = std::max(hops_[system_.next(link)], hops_[link] + 1);
    }
    for (const auto& [sink, seconds] : problem.deployment.max_latency_s) {
      double& limit = limit_ms_.try_emplace(problem.deployment.homes.at(sink), INFINITY).first->second;
      limit = std::min(limit, std::round(seconds * 1000));
    }
  }

  std::vector<Batching> all() const {
    std::uint32_t most = 0;
    for (DeviceId link = 0; link < system_.size(); ++link) most = std::max(most, usable_[link] ? hops_[link] : 0);
    std::vector<Batching> batchings;
    for (std::uint32_t hops = 0; hops <= most; ++hops) batchings.push_back(waiting_up_to(hops));
    return batchings;
  }

 private:
  std::int64_t delay_ms(DeviceId link) const { return std::llround(system_[link].uplink->transport.delay_s * 1000); }

  Batching waiting_up_to(std::uint32_t hops) const {
    Batching batching{std::vector<std::int64_t>(system_.size()), std::vector<std::int64_t>(system_.size())};
    for (DeviceId link = 0; link < system_.size(); ++link) {
      if (!usable_[link]) continue;
      if (hops_[link] <= hops) batching.batch_ms[link] = longest_wait(link, batching.latency_ms[link], hops);
      std::int64_t& arrival = batching.latency_ms[system_.next(link)];
      arrival = std::max(arrival, batching.latency_ms[link] + batching.batch_ms[link] + delay_ms(link));
    }
    return batching;
  }

  /// The sum of `cost / wait` over the links to an output is least when each waits as the root of its cost.
  std::int64_t longest_wait(DeviceId link, std::int64_t spent_ms, std::uint32_t hops) const {
    std::optional<double> wait;
    double shares = 0;
    for (DeviceId on = link; usable_[on]; on = system_.next(on)) {
      // Each link that waits does so for a millisecond at least.
      spent_ms += delay_ms(on) + (hops_[on] <= hops ? 1 : 0);
      if (hops_[on] <= hops) shares += std::sqrt(frame_cost_[on]);
      if (const auto limit = limit_ms_.find(system_.next(on)); limit != limit_ms_.end()) {
        const double spare = limit->second - static_cast<double>(spent_ms);
        wait = std::min(wait.value_or(kLongestBatchMs), 1 + (spare * (std::sqrt(frame_cost_[link]) / shares)));
      }
    }
    return static_cast<std::int64_t>(std::max(wait.value_or(kUsualBatchMs), 1.0));
  }

  const System& system_;
  const std::vector<double>& frame_cost_;
  std::vector<bool> usable_;
  /// The links between a device and the nearest source before it.
  std::vector<std::uint32_t> hops_;
  /// The tightest `max_latency` of a device's outputs.
  std::map<DeviceId, double> limit_ms_;
};

}  // namespace

std::vector<Batching> batchings_of(const Problem& problem, const std::vector<double>& frame_cost) {
  return Scheduler(problem, frame_cost).all();
}

}  // namespace eplc::placement
