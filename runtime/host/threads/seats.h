#pragma once

#include <sched.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "runtime/host/parallel/affinity.h"
#include "runtime/host/threads/monitor.h"

namespace eplc::host {

/// The cores on which the workers were last seen. A busy kernel starts or wakes a thread on the core of the one that
/// asked, and leaves the two to take turns there.
class Seats {
 public:
  explicit Seats(std::size_t workers) : cores_(workers, -1), patience_(workers) {}

  /// Under the monitor's lock: moves the calling worker off a core that another has, but not again at once, since
  /// there may be too few.
  void keep_apart(Monitor& monitor, Monitor::Lock& lock, std::size_t worker) {
    constexpr int kTasksBetweenMoves = 32;
    const int core = cores_[worker] = sched_getcpu();
    patience_[worker] = std::max(patience_[worker] - 1, 0);
    if (patience_[worker] > 0 || core < 0 || std::count(cores_.begin(), cores_.end(), core) == 1) return;
    cores_[worker] = -1;
    patience_[worker] = kTasksBetweenMoves;
    monitor.outside(lock, [&] { const parallel::Affinity elsewhere(parallel::Affinity::Rule::any_but, core); });
  }

 private:
  std::vector<int> cores_;
  std::vector<int> patience_;
};

}  // namespace eplc::host
