#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/block.h"

namespace eplc::host {

inline eplc_status push_event(const core::Descriptor& descriptor, void* fragment, const Event& event) {
  if (event.input == kClockOnly) return descriptor.advance(fragment, event.time);
  return descriptor.inputs[event.input].push(fragment, event.time, event.fields);
}

/// One call of a fragment: a batch whose columns begin at its first row, or else one event.
struct Call {
  Event first;
  std::uint32_t size;
  const core::Time* times;
  const eplc_column* columns;

  eplc_status make(const core::Descriptor& descriptor, void* fragment) const {
    if (columns == nullptr) return push_event(descriptor, fragment, first);
    return descriptor.inputs[first.input].push_batch(fragment, size, times, columns);
  }
};

/// Cuts batches into calls of a fragment, and makes them.
class Feeder {
 public:
  /// No call has more than `batch_size` events.
  Feeder(const core::Descriptor& descriptor, std::size_t batch_size);

  /// Both throw `Error` if a cascade runs away.
  void feed(void* fragment, Batch batch);
  void feed(void* fragment, Events events);

  /// Takes the first call off `batch`. What that needs besides the batch is put in `memory`.
  Call take_call(Batch& batch, Arena& memory) const;

 private:
  const eplc_column* align_columns(const Batch& batch, Arena& memory) const;

  const core::Descriptor& descriptor_;
  std::size_t batch_size_;
  std::vector<EventLayout> layouts_;
  Block block_;
  Arena memory_;
};

}  // namespace eplc::host
