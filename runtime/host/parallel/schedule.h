#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/parallel/machine.h"

// Which stages of a procedure are fused, and which cores run each fused group at which frequency.
namespace eplc::host::parallel {

enum class Stage : std::uint8_t { read, preprocess, access_state, postprocess, write };
inline constexpr std::size_t kStages = 5;

/// What one micro-batch costs, in seconds on a core of capacity 1.
struct Work {
  std::array<double, kStages> stages{};
  /// The share of `access_state` during which no other core can use the state.
  double exclusive = 0;
  /// Moving the micro-batch, or state that it has changed, to another core's cache.
  double handover = 0;
};

/// What may be turned down when the load is light.
enum class Scaling : std::uint8_t { none, cores, frequency };
inline constexpr std::array<const char*, 3> kScalingNames{"none", "cores", "frequency"};

struct Demand {
  std::size_t most_cores = 1;
  Scaling scaling = Scaling::none;
  /// Micro-batches a second; 0 asks for as many as can be.
  double load = 0;
};

struct Worker {
  unsigned cpu = 0;
  Level level;
  /// A position in `Schedule::groups`.
  std::size_t group = 0;
  /// Of its group's micro-batches.
  double share = 1;
};

/// Stages `first` to before `last`, run as one.
struct Group {
  std::size_t first = 0;
  std::size_t last = kStages;
};

struct Schedule {
  std::vector<Group> groups;
  std::vector<Worker> workers;
  /// The most micro-batches a second, and the energy of one.
  double throughput = 0;
  double joules = 0;
  /// The shares spare the costly cores, so no worker may take more than its own.
  bool rationed = false;
};

/// The fastest schedule; or, with a load and leave to scale, the one that meets the load with least energy.
Schedule plan_schedule(const Machine& machine, const Work& work, const Demand& demand);

}  // namespace eplc::host::parallel
