#include "runtime/host/recording.h"

#include "runtime/host/instance.h"
#include "runtime/host/replay.h"

namespace eplc::host {

Recording::Recording(const core::Descriptor& descriptor, EventSource& source, std::size_t batch_size)
    : descriptor_(descriptor) {
  for (Events events = source.read(); events.size > 0; events = source.read()) {
    while (events.size > 0) add(take_run(events, batch_size));
  }
}

void Recording::add(Events run) {
  if (run[0].input == kClockOnly) return calls_.push_back({run[0], nullptr});
  const core::InputInfo& input = descriptor_.inputs[run[0].input];
  std::vector<Event> copies(run.begin(), run.end());
  for (Event& event : copies) event.fields = memory_.copy_event(input, event.fields);
  if (run.size > 1) batches_.emplace_back().assign(input, {copies.data(), run.size});
  calls_.push_back({copies[0], run.size > 1 ? &batches_.back() : nullptr});
  events_ += run.size;
}

void Recording::play(void* fragment) const {
  for (const Call& call : calls_) {
    require_ok(call.batch != nullptr ? call.batch->push(fragment) : push_event(descriptor_, fragment, call.first));
  }
}

}  // namespace eplc::host
