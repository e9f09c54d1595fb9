#include "runtime/host/replay.h"

#include <utility>

#include "runtime/host/error.h"
#include "runtime/host/revision/revising.h"

namespace eplc::host {

Replay::Replay(const core::Descriptor& descriptor, std::optional<core::Time> start, const ReplayOptions& options,
               ResultSink& results, const eplc_services* services)
    : descriptor_(descriptor),
      start_(start),
      options_(options),
      results_(results),
      services_(services),
      feeder_(descriptor, options.batch_size) {}

Instance& Replay::instance(core::Time now) {
  if (!instance_) instance_.emplace(descriptor_, start_.value_or(now), results_, services_);
  return *instance_;
}

void Replay::feed(Batch batch) {
  Instance& running = instance(batch.times[0]);
  const std::size_t period = options_.checkpoint_every;
  while (period > 0 && since_checkpoint_ + batch.size >= period) {
    const auto size = static_cast<std::uint32_t>(period - std::exchange(since_checkpoint_, 0));
    feeder_.feed(running.fragment(), batch.part(0, size));
    running.checkpoint();
    batch = batch.part(size, batch.size - size);
  }
  since_checkpoint_ += batch.size;
  feeder_.feed(running.fragment(), batch);
}

void Replay::finish() { require_ok(descriptor_.finish(instance(0).fragment(), options_.drain)); }

std::vector<std::string> Replay::notes() {
  return options_.drain ? std::vector<std::string>{} : instance(0).open_windows();
}

ReplayReport replay(const core::Descriptor& descriptor, BatchSource& source, std::optional<core::Time> start,
                    const ReplayOptions& options, ResultSink& results, const eplc_services* services) {
  Replay loop(descriptor, start, options, results, services);
  try {
    for (Batches batches = source.read_batches(); batches.size > 0; batches = source.read_batches()) {
      for (const Batch& batch : batches) loop.feed(batch);
      results.flush();
    }
    loop.finish();
  } catch (const Error&) {
    results.flush();
    throw;
  }
  results.flush();
  ReplayReport report{loop.instance(0).losses(), loop.notes()};
  if (descriptor.keeps_history) report.reruns = revision::reruns(loop.instance(0).fragment());
  report.warn(source.warnings());
  report.warn(results.warnings());
  return report;
}

}  // namespace eplc::host
