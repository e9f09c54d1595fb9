#include "runtime/host/parallel/schedule.h"

#include <algorithm>
#include <utility>

namespace eplc::host::parallel {
namespace {

/// A schedule for a load must be able to do this many times as much.
constexpr double kHeadroom = 1.25;
/// A longer pipeline must be this many times as fast as a shorter one.
constexpr double kWorthSplitting = 1.05;

/// Bit i of `cuts` parts stage i from the next.
std::vector<Group> groups_of(unsigned cuts) {
  std::vector<Group> groups{{}};
  for (std::size_t stage = 1; stage < kStages; ++stage) {
    if ((cuts >> (stage - 1) & 1) == 0) continue;
    groups.back().last = stage;
    groups.push_back({stage, kStages});
  }
  return groups;
}

/// The workers of one group, taken together.
class Crew {
 public:
  Crew(const Work& work, Group group) : handover_(work.handover), seconds_(group.first > 0 ? work.handover : 0) {
    constexpr auto kState = static_cast<std::size_t>(Stage::access_state);
    for (std::size_t stage = group.first; stage < group.last; ++stage) seconds_ += work.stages[stage];
    if (group.first <= kState && kState < group.last) exclusive_ = work.exclusive * work.stages[kState];
  }

  void add(const Level& level) {
    ++size_;
    capacity_ += level.capacity;
  }

  /// State that several cores change moves between their caches.
  double seconds() const { return std::max(seconds_ + (is_contended() ? handover_ : 0), 1e-9); }

  double throughput() const {
    const double unhindered = capacity_ / seconds();
    return is_contended() ? std::min(unhindered, capacity_ / size_ / (exclusive_ + handover_)) : unhindered;
  }

 private:
  bool is_contended() const { return size_ > 1 && exclusive_ > 0; }

  double handover_;
  double seconds_;
  double exclusive_ = 0;
  double size_ = 0;
  double capacity_ = 0;
};

double joules_per_work(const Worker& worker) { return worker.level.watts / worker.level.capacity; }

/// The most frugal cores are filled first. At full speed all are full, which divides the work by capacity.
void divide_work(Schedule& schedule, const std::vector<Crew>& crews, double load) {
  schedule.rationed = load > 0 && load < schedule.throughput;
  std::stable_sort(schedule.workers.begin(), schedule.workers.end(),
                   [](const Worker& a, const Worker& b) { return joules_per_work(a) < joules_per_work(b); });
  for (std::size_t group = 0; group < crews.size(); ++group) {
    const double seconds = crews[group].seconds();
    double capacity = 0;
    for (const Worker& worker : schedule.workers) capacity += worker.group == group ? worker.level.capacity : 0;
    double left = 1;
    for (Worker& worker : schedule.workers) {
      if (worker.group != group) continue;
      worker.share = std::min(left, worker.level.capacity / (schedule.rationed ? load * seconds : capacity));
      left -= worker.share;
      schedule.joules += worker.share * seconds * joules_per_work(worker);
    }
  }
}

/// Each core, the fastest first, joins the group that is slowest so far.
Schedule staff(unsigned cuts, std::vector<Worker> cores, const Work& work, double load) {
  Schedule schedule{groups_of(cuts), std::move(cores)};
  std::vector<Crew> crews;
  for (const Group group : schedule.groups) crews.emplace_back(work, group);
  const auto slowest = [&] {
    return std::min_element(crews.begin(), crews.end(), [](const Crew& a, const Crew& b) {
      return std::pair(a.throughput(), -a.seconds()) < std::pair(b.throughput(), -b.seconds());
    });
  };
  for (Worker& worker : schedule.workers) {
    const auto crew = slowest();
    crew->add(worker.level);
    worker.group = crew - crews.begin();
  }
  schedule.throughput = slowest()->throughput();
  if (schedule.throughput > 0) divide_work(schedule, crews, load);
  return schedule;
}

class Scheduler {
 public:
  Scheduler(const Machine& machine, const Work& work, const Demand& demand)
      : machine_(machine), work_(work), demand_(demand) {}

  Schedule plan() {
    find_fastest();
    if (demand_.scaling == Scaling::none || demand_.load <= 0) return best_;
    try_settings(0, {});
    return best_;
  }

 private:
  void find_fastest() {
    std::vector<Worker> cores;
    for (const Cluster& cluster : machine_.clusters) {
      for (const unsigned cpu : cluster.cpus) cores.push_back({cpu, cluster.levels.back()});
    }
    cores.resize(std::clamp<std::size_t>(demand_.most_cores, 1, cores.size()));
    for (unsigned cuts = 0; cuts < 1U << (kStages - 1); ++cuts) {
      Schedule schedule = staff(cuts, cores, work_, 0);
      if (schedule.throughput <= best_.throughput * kWorthSplitting) continue;
      best_ = std::move(schedule);
      fastest_cuts_ = cuts;
    }
  }

  /// Every number of cores of each cluster from `next` on, at every frequency that is allowed.
  void try_settings(std::size_t next, const std::vector<Worker>& cores) {
    if (next == machine_.clusters.size()) {
      consider(0, cores);
      if (fastest_cuts_ != 0) consider(fastest_cuts_, cores);
      return;
    }
    try_settings(next + 1, cores);
    const Cluster& cluster = machine_.clusters[next];
    const std::size_t lowest = demand_.scaling == Scaling::frequency ? 0 : cluster.levels.size() - 1;
    for (std::size_t level = lowest; level < cluster.levels.size(); ++level) {
      std::vector<Worker> more = cores;
      for (const unsigned cpu : cluster.cpus) {
        if (more.size() >= demand_.most_cores) break;
        more.push_back({cpu, cluster.levels[level]});
        try_settings(next + 1, more);
      }
    }
  }

  /// Of schedules within a hundredth of each other's energy, the one with the fewest cores wins.
  void consider(unsigned cuts, const std::vector<Worker>& cores) {
    Schedule schedule = staff(cuts, cores, work_, demand_.load * kHeadroom);
    if (!schedule.rationed) return;
    const double margin = schedule.workers.size() < best_.workers.size() ? 1.01 : 0.99;
    if (!best_.rationed || schedule.joules < best_.joules * margin) best_ = std::move(schedule);
  }

  const Machine& machine_;
  const Work& work_;
  const Demand& demand_;
  Schedule best_;
  unsigned fastest_cuts_ = 0;
};

}  // namespace

Schedule plan_schedule(const Machine& machine, const Work& work, const Demand& demand) {
  return Scheduler(machine, work, demand).plan();
}

}  // namespace eplc::host::parallel
