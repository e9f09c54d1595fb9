#include "runtime/host/threads/inflow.h"

namespace eplc::host {

bool Inflow::read(Monitor::Lock& lock, std::size_t worker, bool all_is_written) {
  const bool may_wait = all_is_written && steps_.empty();
  if (is_reading_ || has_ended_ || steps_.size() == most_steps_ || (is_quiet_ && !may_wait)) return false;
  is_reading_ = true;
  std::shared_ptr<Chunk> chunk;
  const double reading = monitor_.outside(lock, [&] { chunk = intake_.cut(worker, may_wait); });
  is_reading_ = false;
  is_quiet_ = !chunk;
  if (!chunk) return true;
  Step& step = steps_.emplace_back(Step{worker, std::move(chunk)});
  const double parsing = monitor_.outside(lock, [&] { step.chunk->parse(); });
  seconds += reading + parsing;
  step.is_parsed = true;
  return true;
}

bool Inflow::admit(Monitor::Lock& lock, std::optional<std::size_t> worker) {
  if (is_admitting_ || has_ended_ || admitted_ == chunks()) return false;
  Step& step = steps_[admitted_ - first_];
  if (!step.is_parsed || step.worker != worker.value_or(step.worker)) return false;
  is_admitting_ = true;
  const double taken = monitor_.outside(lock, [&] {
    intake_.admit(std::move(step.chunk), step.shipment);
    step.part_read = intake_.progress().part();
    step.position = position_;
    for (const Batch& batch : step.shipment.batches) position_ += batch.size;
    step.end_position = position_;
  });
  seconds += taken;
  is_admitting_ = false;
  has_ended_ = step.shipment.is_last;
  ++admitted_;
  return true;
}

void Inflow::release_before(std::uint64_t number) {
  for (; first_ < number; ++first_) steps_.pop_front();
  is_quiet_ = false;
}

}  // namespace eplc::host
