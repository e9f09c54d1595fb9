#include "runtime/host/live/watermarks.h"

#include <algorithm>

namespace eplc::host {
namespace {

template <class Ranking>
void rerank(Ranking& ranking, std::uint64_t device, core::Time& key, core::Time value) {
  if (key == value) return;
  auto node = ranking.extract({std::exchange(key, value), device});
  node.value().first = value;
  ranking.insert(std::move(node));
}

}  // namespace

void Watermarks::hear(std::uint64_t device, core::Time mark, core::Time idle, core::Time now) {
  highest_ = std::max(highest_, mark);
  all_idle_at_ = std::max(all_idle_at_, now + idle);
  const auto [known, is_new] = devices_.try_emplace(device, Device{mark, now + idle});
  if (is_new) {
    by_mark_.emplace(mark, device);
    by_idle_.emplace(now + idle, device);
  }
  rerank(by_mark_, device, known->second.mark, std::max(known->second.mark, mark));
  rerank(by_idle_, device, known->second.idle_at, now + idle);
}

core::Time Watermarks::watermark(core::Time now) {
  while (!by_idle_.empty() && by_idle_.begin()->first <= now) {
    const std::uint64_t device = by_idle_.begin()->second;
    by_mark_.erase({devices_.at(device).mark, device});
    by_idle_.erase(by_idle_.begin());
    devices_.erase(device);
  }
  return by_mark_.empty() ? highest_ : by_mark_.begin()->first;
}

core::Time Watermarks::presumed(core::Time now) {
  const core::Time mark = watermark(now);
  return devices_.empty() && mark != kUnknown ? mark + std::max<core::Time>(now - all_idle_at_, 0) : mark;
}

core::Time Watermarks::reaches(core::Time time) const {
  if (!by_idle_.empty()) return by_idle_.begin()->first;
  return highest_ == kUnknown || time == core::kNever ? core::kNever : all_idle_at_ + (time - highest_);
}

}  // namespace eplc::host
