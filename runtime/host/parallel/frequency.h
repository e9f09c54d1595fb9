#pragma once

#include <map>
#include <string>
#include <utility>

#include "runtime/host/parallel/schedule.h"

namespace eplc::host::parallel {

/// Caps the frequency of a schedule's cores through cpufreq, and leaves their governor free below the cap. Its
/// destructor puts back the caps that it found.
class FrequencyCaps {
 public:
  explicit FrequencyCaps(std::string sysfs) : sysfs_(std::move(sysfs)) {}
  FrequencyCaps(const FrequencyCaps&) = delete;
  FrequencyCaps& operator=(const FrequencyCaps&) = delete;
  ~FrequencyCaps() { lift(); }

  /// Throws `Error` if a cap cannot be written.
  void apply(const Schedule& schedule);

 private:
  void lift();

  std::string sysfs_;
  /// By path.
  std::map<std::string, std::string> found_;
};

}  // namespace eplc::host::parallel
