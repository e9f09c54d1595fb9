#include "runtime/host/revision/standing.h"

#include <algorithm>

namespace eplc::host::revision {

void StandingLines::add(core::Time time, std::string_view line) {
  latest_ = std::max(latest_, time);
  lines_[time].emplace_back(line);
}

void StandingLines::retract(core::Time time, std::string_view line) {
  std::vector<std::string>& lines = lines_[time];
  if (const auto found = std::find(lines.begin(), lines.end(), line); found != lines.end()) lines.erase(found);
}

std::string StandingLines::take(bool all) {
  std::string text;
  for (; !lines_.empty() && (all || lines_.begin()->first + history_ < latest_); lines_.erase(lines_.begin())) {
    for (const std::string& line : lines_.begin()->second) text += line;
  }
  return text;
}

}  // namespace eplc::host::revision
