#include "runtime/host/recording.h"

#include "runtime/host/instance.h"

namespace eplc::host {

Recording::Recording(const core::Descriptor& descriptor, EventSource& source, std::size_t batch_size)
    : descriptor_(descriptor), block_(inputs_of(descriptor)) {
  for (Events events = source.read(); events.size > 0; events = source.read()) {
    for (const Event& event : events) add(event);
  }
  const Feeder feeder(descriptor, batch_size);
  for (Batch batch : block_.batches()) {
    while (batch.size > 0) calls_.push_back(feeder.take_call(batch, block_.memory));
  }
}

void Recording::add(Event event) {
  if (event.input != kClockOnly) {
    const core::InputInfo& input = descriptor_.inputs[event.input];
    scratch_.reset();
    char* fields = scratch_.copy(event.fields, input.event_size);
    block_.memory.own_views(fields_of(input), fields);
    event.fields = fields;
    ++events_;
  }
  block_.add(event);
}

void Recording::play(void* fragment) const {
  for (const Call& call : calls_) {
    const eplc_status status = call.make(descriptor_, fragment);
    if (EPLC_UNLIKELY(status != EPLC_OK)) require_ok(status);
  }
}

}  // namespace eplc::host
