#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <vector>

#include "runtime/host/adaptive/forecast.h"
#include "runtime/host/parallel/frequency.h"
#include "runtime/host/parallel/pool.h"
#include "runtime/host/parallel/schedule.h"

namespace eplc::host::parallel {

/// One micro-batch at one stage.
struct Turn {
  std::size_t task = 0;
  /// Which scratch memory carries the micro-batch from stage to stage; below `Pipeline::slots`.
  std::size_t slot = 0;
  /// Below `Pipeline::threads`.
  std::size_t worker = 0;
};

/// Work in five stages.
class Procedure {
 public:
  virtual ~Procedure() = default;
  virtual void perform(Stage stage, const Turn& turn) noexcept = 0;
  /// Micro-batches must enter each stage in order, since one may wait there for an earlier one.
  virtual bool needs_order() const = 0;
  /// As in `Work`, for the micro-batches so far.
  virtual double exclusive_share() const = 0;
};

struct Resources {
  std::size_t threads = 1;
  Scaling scaling = Scaling::none;
  /// Null is this machine.
  const Machine* machine = nullptr;
  std::string sysfs = "/sys";
};

/// Runs a procedure by the schedule that suits it. It times the stages and forecasts the load as it goes, and plans
/// again when either has moved.
class Pipeline {
 public:
  explicit Pipeline(const Resources& resources);

  const Machine& machine() const { return machine_; }
  std::size_t threads() const { return demand_.most_cores; }
  std::size_t slots() const { return threads() * kSlotsPerThread; }
  const Schedule& schedule() const { return schedule_; }
  /// As measured. With one thread and no scaling there is nothing to plan, and nothing is measured.
  const Work& work() const { return work_; }
  Pool& pool() { return pool_; }

  void run(Procedure& procedure, std::size_t tasks);
  void run(Procedure& procedure, std::size_t tasks, const Schedule& schedule);

 private:
  static constexpr std::size_t kSlotsPerThread = 4;

  struct alignas(64) Timings {
    std::array<double, kStages> seconds{};
    std::array<double, kStages> samples{};
  };

  bool adapts() const { return threads() > 1 || demand_.scaling != Scaling::none; }
  void work_in_order(std::size_t worker, Procedure& procedure, std::size_t tasks, const Schedule& schedule);
  void perform(Procedure& procedure, const Turn& turn, Group group, double capacity);
  void learn(const Procedure& procedure);
  void plan_if_stale();

  const Machine& machine_;
  Demand demand_;
  Work work_;
  adaptive::RateForecast load_;
  /// The busy cores that the schedule was planned for, or without scaling the seconds of a micro-batch.
  double planned_for_ = 0;
  Schedule schedule_;
  FrequencyCaps caps_;

  /// For each group, the next task. For each slot, `task * groups + group` of the turn that may use it next.
  std::array<Counter, kStages> next_;
  std::vector<Counter> tickets_;
  std::vector<Timings> timings_;
  Pool pool_;
};

}  // namespace eplc::host::parallel
