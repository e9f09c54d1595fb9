#include "runtime/host/load/governor.h"

#include <algorithm>
#include <utility>

#include "runtime/host/load/shedding.h"

namespace eplc::host {
namespace {

/// However long a queue is, it is not drained by shedding more than this asks.
constexpr double kLeastRoom = 0.25;
/// A drop that has kept nothing of late must still be able to open again.
constexpr double kLeastPassed = 0.001;

}  // namespace

double headroom_of(const LoadModel::Output& output) {
  return static_cast<double>(
             std::max<core::Time>({output.limit_ms - (2 * output.latency_ms), output.limit_ms / 4, 1})) /
         1000;
}

core::Time review_period(const LoadModel& model) {
  double seconds = 5;
  for (const LoadModel::Output& output : model.outputs) seconds = std::min(seconds, headroom_of(output) / 8);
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

void Governor::arrive(std::uint32_t source, double events) {
  for (std::size_t resource = 0; resource < queues_.size(); ++resource) {
    queues_[resource].backlog += events * work_[source][resource] * std::min(strains_[resource].factor, 1.0);
    queues_[resource].feared += events * work_[source][resource] * strains_[resource].factor;
  }
}

void Governor::elapse(double seconds) {
  arrive(LoadModel::kClock, seconds);
  unreviewed_s_ += seconds;
  for (Queue& queue : queues_) {
    queue.backlog = std::max(queue.backlog - seconds, 0.0);
    queue.feared = std::clamp(queue.feared - seconds, 0.0, queue.horizon);
  }
}

/// What is only feared counts once the resource is seen to be behind at all.
double Governor::backlog_of(std::uint32_t resource) const {
  const double measured = strains_[resource].backlog;
  return std::max({queues_[resource].backlog, measured, measured > 0 ? queues_[resource].feared : 0});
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

/// In the model's terms. Where a processor takes more than was only estimated, the excess is laid to the rows that
/// can be shed: to lay it to all would shed them all for what a costly function takes.
double Governor::room_of(std::uint32_t resource, const Rates& rates) const {
  const Queue& queue = queues_[resource];
  const double share = std::max(1 + ((queue.target - backlog_of(resource)) / queue.horizon), kLeastRoom);
  const double factor = std::max(strains_[resource].factor, 1e-9);
  const LoadModel::Resource& kind = model_.resources[resource];
  if (factor <= 1 || kind.stated || kind.is_link() || queue.used.sum() <= 0) return share / factor;
  const double fixed = model_.usage(resource, rates, Keeps(most_.size(), 0));
  const double passed = std::max(queue.passed.sum() / queue.used.sum(), kLeastPassed);
  return fixed + ((share - fixed) / (1 + ((factor - 1) / passed)));
}

void Governor::review(const Rates& rates) {
  const double seconds = std::exchange(unreviewed_s_, 0);
  for (std::uint32_t resource = 0; resource < queues_.size(); ++resource) {
    const double usage = model_.usage(resource, rates, keeps_);
    queues_[resource].used.add(usage * seconds, seconds);
    queues_[resource].passed.add((usage - model_.usage(resource, rates, Keeps(most_.size(), 0))) * seconds, seconds);
  }
  if (!sheds() && !is_threatened(rates)) return;
  std::vector<double> room;
  for (std::uint32_t resource = 0; resource < queues_.size(); ++resource) room.push_back(room_of(resource, rates));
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
