#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/feeder.h"

namespace eplc::host {

/// All the events of a source in memory, as the calls that a `Feeder` would make.
class Recording {
 public:
  Recording(const core::Descriptor& descriptor, EventSource& source, std::size_t batch_size);

  /// Lines that only move the clock do not count.
  std::uint64_t events() const { return events_; }
  core::Time first_time() const { return calls_.empty() ? 0 : calls_[0].first.time; }

  /// Throws `Error` if a cascade runs away.
  void play(void* fragment) const;

 private:
  void add(Event event);

  const core::Descriptor& descriptor_;
  Block block_;
  Arena scratch_;
  std::vector<Call> calls_;
  std::uint64_t events_ = 0;
};

}  // namespace eplc::host
