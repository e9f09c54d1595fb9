#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/value.h"

namespace eplc::host::revision {

/// Holds lines of results until they can no longer be retracted, for a format that cannot mark a retraction.
class StandingLines {
 public:
  explicit StandingLines(core::Time history) : history_(history) {}

  void add(core::Time time, std::string_view line);
  void retract(core::Time time, std::string_view line);
  /// Gives those that are older than the history, or all, in the order of their times.
  std::string take(bool all);

 private:
  core::Time history_;
  core::Time latest_ = INT64_MIN;
  std::map<core::Time, std::vector<std::string>> lines_;
};

}  // namespace eplc::host::revision
