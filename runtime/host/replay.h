#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "runtime/host/column_batch.h"
#include "runtime/host/event.h"
#include "runtime/host/instance.h"
#include "runtime/host/options.h"
#include "runtime/host/printer.h"

namespace eplc::host {

/// Splits off the first of `events` and those after it that are of the same input, `limit` at most.
Events take_run(Events& events, std::size_t limit);

inline eplc_status push_event(const core::Descriptor& descriptor, void* fragment, const Event& event) {
  if (event.input == kClockOnly) return descriptor.advance(fragment, event.time);
  return descriptor.inputs[event.input].push(fragment, event.time, event.fields);
}

/// Pushes events into a fragment, as column batches where several of one input follow each other.
class Feeder {
 public:
  Feeder(const core::Descriptor& descriptor, std::size_t batch_size);

  /// Throws `Error` if a cascade runs away.
  void feed(void* fragment, Events events);

 private:
  const core::Descriptor& descriptor_;
  std::size_t batch_size_;
  ColumnBatch batch_;
};

/// What a finished replay has to tell its user.
struct ReplayReport {
  std::vector<std::string> warnings;
  std::vector<std::string> notes;

  void warn(const std::vector<std::string>& more) { warnings.insert(warnings.end(), more.begin(), more.end()); }
};

/// Runs a fragment over all of `source` on a virtual clock, which begins at `start` or else with the first event.
ReplayReport replay(const core::Descriptor& descriptor, EventSource& source, std::optional<core::Time> start,
                    const ReplayOptions& options, ResultSink& results, const eplc_services* services);

}  // namespace eplc::host
