#pragma once

#include <cstdint>
#include <set>
#include <unordered_map>
#include <utility>

#include "runtime/core/value.h"

namespace eplc::host {

struct Timing {
  /// A device that has been silent for this long holds back no other.
  core::Time idle = 5000;
  /// How far a row's time may lie ahead.
  core::Time max_skew = 600'000;
};

/// How far live input has come in event time. Each device has a mark, its latest time less its lateness, and the
/// watermark is the least mark of those that are not idle. Its own times are of a steady clock.
class Watermarks {
 public:
  static constexpr core::Time kUnknown = INT64_MIN;

  void hear(std::uint64_t device, core::Time mark, core::Time idle, core::Time now);

  /// Before any device has spoken: event time is `mark` until `now`, and goes on from there.
  void presume_from(core::Time mark, core::Time now) {
    highest_ = mark;
    all_idle_at_ = now;
  }

  /// As of the last `watermark` or `presumed`.
  bool is_idle() const { return devices_.empty(); }

  /// No device that is still speaking has anything earlier. With none, it is the highest mark there has been.
  core::Time watermark(core::Time now);

  /// While all are idle, event time goes on from the highest mark at the pace of the clock. Otherwise the watermark.
  core::Time presumed(core::Time now);

  /// When `presumed` next changes by itself to `time` or later, or a device falls idle.
  core::Time reaches(core::Time time) const;

 private:
  struct Device {
    core::Time mark;
    core::Time idle_at;
  };
  using Ranking = std::set<std::pair<core::Time, std::uint64_t>>;

  /// Only those that are not idle.
  std::unordered_map<std::uint64_t, Device> devices_;
  Ranking by_mark_;
  Ranking by_idle_;
  core::Time highest_ = kUnknown;
  core::Time all_idle_at_ = 0;
};

}  // namespace eplc::host
