#include "runtime/host/replay.h"

#include <algorithm>

#include "runtime/host/error.h"

namespace eplc::host {
namespace {

/// Splits off the first `count` of `events`, or all if there are fewer.
Events take_front(Events& events, std::size_t count) {
  const Events front{events.data, static_cast<std::uint32_t>(std::min<std::size_t>(count, events.size))};
  events = {front.end(), events.size - front.size};
  return front;
}

class Replay {
 public:
  Replay(Instance& instance, const ReplayOptions& options)
      : instance_(instance),
        feeder_(instance.descriptor(), options.batch_size),
        period_(options.checkpoint_every > 0 ? options.checkpoint_every : SIZE_MAX) {}

  void feed(Events events) {
    while (events.size > 0) {
      const Events front = take_front(events, period_ - since_checkpoint_);
      feeder_.feed(instance_.fragment(), front);
      since_checkpoint_ = (since_checkpoint_ + front.size) % period_;
      if (since_checkpoint_ == 0) instance_.checkpoint();
    }
  }

 private:
  Instance& instance_;
  Feeder feeder_;
  std::size_t period_;
  std::size_t since_checkpoint_ = 0;
};

}  // namespace

Events take_run(Events& events, std::size_t limit) {
  const std::uint32_t input = events[0].input;
  const std::size_t most = input == kClockOnly ? 1 : std::min<std::size_t>(limit, events.size);
  std::size_t size = 1;
  while (size < most && events.data[size].input == input) ++size;
  return take_front(events, size);
}

Feeder::Feeder(const core::Descriptor& descriptor, std::size_t batch_size)
    : descriptor_(descriptor), batch_size_(batch_size) {}

void Feeder::feed(void* fragment, Events events) {
  while (events.size > 0) {
    const Events run = take_run(events, batch_size_);
    if (run.size > 1) batch_.assign(descriptor_.inputs[run[0].input], run);
    require_ok(run.size > 1 ? batch_.push(fragment) : push_event(descriptor_, fragment, run[0]));
  }
}

ReplayReport replay(const core::Descriptor& descriptor, EventSource& source, std::optional<core::Time> start,
                    const ReplayOptions& options, ResultSink& results, const eplc_services* services) {
  Events events = source.read();
  Instance instance(descriptor, start.value_or(events.size > 0 ? events[0].time : 0), results, services);
  try {
    for (Replay loop(instance, options); events.size > 0; events = source.read()) {
      loop.feed(events);
      results.flush();
    }
    require_ok(descriptor.finish(instance.fragment(), options.drain));
  } catch (const Error&) {
    results.flush();
    throw;
  }
  results.flush();
  ReplayReport report{instance.losses(), options.drain ? std::vector<std::string>{} : instance.open_windows()};
  report.warn(source.warnings());
  report.warn(results.warnings());
  return report;
}

}  // namespace eplc::host
