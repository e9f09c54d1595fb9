#include "runtime/host/load/governor.h"

#include <algorithm>

#include "runtime/host/load/shedding.h"

namespace eplc::host {
namespace {

/// However long a queue is, it is not drained by shedding more than this asks.
constexpr double kLeastRoom = 0.25;

}  // namespace

double headroom_of(const LoadModel::Output& output) {
  return static_cast<double>(
             std::max<core::Time>({output.limit_ms - (2 * output.latency_ms), output.limit_ms / 4, 1})) /
         1000;
}

core::Time review_period(const LoadModel& model) {
  double seconds = 5;
  for (const LoadModel::Output& output : model.outputs) seconds = std::min(seconds, headroom_of(output) / 6);
  return std::max<core::Time>(static_cast<core::Time>(seconds * 1000), 10);
}

Governor::Governor(const LoadModel& model, bool has_solver)
    : model_(model),
      has_solver_(has_solver),
      most_(model.most_keeps()),
      queues_(model.resources.size()),
      strains_(model.resources.size()) {
  for (const LoadModel::Output& output : model.outputs) {
    for (const std::uint32_t resource : output.resources) {
      Queue& queue = queues_[resource];
      queue.target = std::min(queue.target, headroom_of(output) / 3 / static_cast<double>(output.resources.size()));
      queue.horizon = std::min(queue.horizon, headroom_of(output));
    }
  }
  adopt(most_);
}

/// A factor above 1 may come of costs that do not grow with the rate, so only the measured backlog speaks for it.
void Governor::arrive(std::uint32_t source, double events) {
  for (std::size_t resource = 0; resource < queues_.size(); ++resource)
    queues_[resource].backlog += events * work_[source][resource] * std::min(strains_[resource].factor, 1.0);
}

void Governor::elapse(double seconds) {
  arrive(LoadModel::kClock, seconds);
  for (Queue& queue : queues_) queue.backlog = std::max(queue.backlog - seconds, 0.0);
}

double Governor::backlog_of(std::uint32_t resource) const {
  return std::max(queues_[resource].backlog, strains_[resource].backlog);
}

double Governor::wait_of(const LoadModel::Output& output) const {
  double seconds = 0;
  for (const std::uint32_t resource : output.resources) seconds += backlog_of(resource);
  return seconds;
}

bool Governor::waits_beyond(double share_of_headroom) const {
  return std::any_of(model_.outputs.begin(), model_.outputs.end(), [&](const LoadModel::Output& output) {
    return wait_of(output) > share_of_headroom * headroom_of(output);
  });
}

/// Whether it would be pressed by the next review.
bool Governor::is_threatened(const Rates& rates) const {
  const double period = static_cast<double>(review_period(model_)) / 1000;
  return std::any_of(model_.outputs.begin(), model_.outputs.end(), [&](const LoadModel::Output& output) {
    double seconds = wait_of(output);
    for (const std::uint32_t resource : output.resources) {
      const double usage = model_.usage(resource, rates, keeps_) * std::min(strains_[resource].factor, 1.0);
      seconds += period * std::max(usage - 1, 0.0);
    }
    return seconds > headroom_of(output) / 2;
  });
}

void Governor::review(const Rates& rates) {
  if (!sheds() && !is_threatened(rates)) return;
  std::vector<double> room;
  for (std::uint32_t resource = 0; resource < queues_.size(); ++resource) {
    const Queue& queue = queues_[resource];
    const double share = std::max(1 + ((queue.target - backlog_of(resource)) / queue.horizon), kLeastRoom);
    room.push_back(share / std::max(strains_[resource].factor, 1e-9));
  }
  adopt(has_solver_ ? least_loss(model_, rates, room).keeps : even_keeps(model_, rates, room));
}

void Governor::adopt(Keeps keeps) {
  keeps_ = std::move(keeps);
  work_.assign(model_.sources.size(), std::vector<double>(queues_.size()));
  for (std::size_t resource = 0; resource < queues_.size(); ++resource) {
    for (const auto& [source, each] : model_.resources[resource].per_event) work_[source][resource] += each;
    for (const auto& [drop, each] : model_.resources[resource].per_row) {
      for (const auto& [source, rows] : model_.drops[drop].per_event)
        work_[source][resource] += each * rows * keeps_[drop];
    }
  }
}

}  // namespace eplc::host
