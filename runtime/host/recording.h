#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/column_batch.h"
#include "runtime/host/event.h"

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
  struct Call {
    Event first;
    /// Null for one event.
    const ColumnBatch* batch;
  };

  void add(Events run);

  const core::Descriptor& descriptor_;
  Arena memory_;
  std::deque<ColumnBatch> batches_;
  std::vector<Call> calls_;
  std::uint64_t events_ = 0;
};

}  // namespace eplc::host
