#pragma once

#include <sched.h>

#include <cstdint>

namespace eplc::host::parallel {

/// Keeps this thread on one core, or off it, while it lives. If the system refuses, the thread runs where it did.
class Affinity {
 public:
  enum class Rule : std::uint8_t { only, any_but };

  Affinity(Rule rule, unsigned cpu) {
    if (sched_getaffinity(0, sizeof before_, &before_) != 0) return;
    cpu_set_t wanted = before_;
    if (rule == Rule::only) {
      CPU_ZERO(&wanted);
      CPU_SET(cpu, &wanted);
    } else {
      CPU_CLR(cpu, &wanted);
    }
    changed_ = sched_setaffinity(0, sizeof wanted, &wanted) == 0;
  }
  Affinity(const Affinity&) = delete;
  Affinity& operator=(const Affinity&) = delete;
  ~Affinity() {
    if (changed_) sched_setaffinity(0, sizeof before_, &before_);
  }

 private:
  cpu_set_t before_{};
  bool changed_ = false;
};

}  // namespace eplc::host::parallel
