#include "runtime/host/parallel/pipeline.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "runtime/host/parallel/affinity.h"

namespace eplc::host::parallel {
namespace {

/// A prime, so that it keeps step with no number of columns.
constexpr std::size_t kTimedEvery = 61;
/// A cache line takes about 4 ns to stream to another core.
constexpr double kHandoverSecondsPerByte = 4e-9 / 64;

}  // namespace

Pipeline::Pipeline(const Resources& resources)
    : machine_(resources.machine != nullptr ? *resources.machine : this_machine()),
      demand_{std::clamp<std::size_t>(resources.threads, 1, machine_.cores()), resources.scaling},
      work_{{}, 0, machine_.l1_bytes / 2.0 * kHandoverSecondsPerByte},
      schedule_(plan_schedule(machine_, work_, demand_)),
      caps_(resources.sysfs),
      tickets_(slots()),
      timings_(threads()) {
  if (demand_.scaling == Scaling::frequency) caps_.apply(schedule_);
}

void Pipeline::run(Procedure& procedure, std::size_t tasks) {
  run(procedure, tasks, schedule_);
  if (!adapts()) return;
  load_.count(tasks, adaptive::seconds_now());
  learn(procedure);
  plan_if_stale();
}

void Pipeline::run(Procedure& procedure, std::size_t tasks, const Schedule& schedule) {
  if (tasks == 0) return;
  for (Counter& next : next_) next.value = 0;
  for (std::size_t slot = 0; slot < slots(); ++slot) tickets_[slot].value = slot * schedule.groups.size();
  const bool needs_all = schedule.groups.size() > 1 || schedule.rationed;
  const std::size_t workers = needs_all ? schedule.workers.size() : std::min(schedule.workers.size(), tasks);
  Shares shares(workers, tasks);
  pool_.run(workers, [&](std::size_t worker) {
    const Worker& self = schedule.workers[worker];
    // Where all cores are alike, the kernel knows better which of them is free.
    std::optional<Affinity> pinned;
    if (machine_.clusters.size() > 1 || demand_.scaling == Scaling::frequency)
      pinned.emplace(Affinity::Rule::only, self.cpu);
    if (needs_all || procedure.needs_order()) return work_in_order(worker, procedure, tasks, schedule);
    shares.take_all(worker,
                    [&](std::size_t task) { perform(procedure, {task, worker, worker}, {}, self.level.capacity); });
  });
}

void Pipeline::work_in_order(std::size_t worker, Procedure& procedure, std::size_t tasks, const Schedule& schedule) {
  const Worker& self = schedule.workers[worker];
  const std::size_t groups = schedule.groups.size();
  for (double ration = schedule.rationed ? std::ceil(self.share * tasks) : tasks; ration > 0; --ration) {
    const std::size_t task = next_[self.group].take();
    if (task >= tasks) return;
    const std::size_t slot = groups > 1 ? task % slots() : worker;
    std::atomic<std::size_t>& ticket = tickets_[slot].value;
    if (groups > 1) await([&] { return ticket == (task * groups) + self.group; });
    perform(procedure, {task, slot, worker}, schedule.groups[self.group], self.level.capacity);
    if (groups > 1) ticket = self.group + 1 < groups ? ticket + 1 : (task + slots()) * groups;
  }
}

void Pipeline::perform(Procedure& procedure, const Turn& turn, Group group, double capacity) {
  const bool timed = turn.task % kTimedEvery == 0 && adapts();
  for (std::size_t stage = group.first; stage < group.last; ++stage) {
    const double start = timed ? adaptive::seconds_now() : 0;
    procedure.perform(static_cast<Stage>(stage), turn);
    if (!timed) continue;
    timings_[turn.worker].seconds[stage] += (adaptive::seconds_now() - start) * capacity;
    ++timings_[turn.worker].samples[stage];
  }
}

void Pipeline::learn(const Procedure& procedure) {
  for (Timings& timings : timings_) {
    for (std::size_t stage = 0; stage < kStages; ++stage) {
      if (timings.samples[stage] > 0)
        adaptive::smooth(work_.stages[stage], timings.seconds[stage] / timings.samples[stage]);
    }
    timings = {};
  }
  work_.exclusive = procedure.exclusive_share();
}

void Pipeline::plan_if_stale() {
  demand_.load = demand_.scaling != Scaling::none ? load_.per_second() : 0;
  const double need =
      std::accumulate(work_.stages.begin(), work_.stages.end(), 0.0) * (demand_.load > 0 ? demand_.load : 1);
  if (std::abs(need - planned_for_) < planned_for_ / 8) return;
  planned_for_ = need;
  schedule_ = plan_schedule(machine_, work_, demand_);
  if (demand_.scaling == Scaling::frequency) caps_.apply(schedule_);
}

}  // namespace eplc::host::parallel
