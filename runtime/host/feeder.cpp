#include "runtime/host/feeder.h"

#include <algorithm>

#include "runtime/host/instance.h"

namespace eplc::host {
namespace {

/// Fewer events than this are pushed faster one by one.
constexpr std::uint32_t kSmallestBatch = 3;

/// The bitmap of `count` rows from `first` on. Without nulls there is none, and the fragment takes its fastest loop.
const std::uint8_t* shift_nulls(const std::uint8_t* nulls, std::size_t first, std::size_t count, Arena& memory) {
  if (nulls == nullptr) return nullptr;
  const std::size_t bytes = (count + 7) / 8;
  auto* shifted = reinterpret_cast<std::uint8_t*>(memory.take(bytes));
  for (std::size_t i = 0; i < bytes; ++i) shifted[i] = load<std::uint16_t>(nulls, (first / 8) + i) >> first % 8;
  shifted[bytes - 1] &= 0xFF >> ((8 * bytes) - count);
  return std::any_of(shifted, shifted + bytes, [](std::uint8_t bits) { return bits != 0; }) ? shifted : nullptr;
}

}  // namespace

Feeder::Feeder(const core::Descriptor& descriptor, std::size_t batch_size)
    : descriptor_(descriptor),
      batch_size_(batch_size),
      layouts_(inputs_of(descriptor).begin(), inputs_of(descriptor).end()),
      block_(inputs_of(descriptor)) {}

__attribute__((flatten)) void Feeder::feed(void* fragment, Batch batch) {
  while (batch.size > 0) {
    memory_.reset();
    const eplc_status status = take_call(batch, memory_).make(descriptor_, fragment);
    if (EPLC_UNLIKELY(status != EPLC_OK)) require_ok(status);
  }
}

void Feeder::feed(void* fragment, Events events) {
  if (events.size == 1) return require_ok(push_event(descriptor_, fragment, events[0]));
  block_.clear();
  for (const Event& event : events) block_.add(event);
  for (const Batch& batch : block_.batches()) feed(fragment, batch);
}

Call Feeder::take_call(Batch& batch, Arena& memory) const {
  const bool is_batch = batch.input != kClockOnly && batch_size_ > 1 && batch.size >= kSmallestBatch;
  const auto size = static_cast<std::uint32_t>(is_batch ? std::min<std::size_t>(batch_size_, batch.size) : 1);
  Call call{{batch.times[0], batch.input, nullptr}, size, batch.times, nullptr};
  if (is_batch) {
    call.columns = align_columns(batch.part(0, size), memory);
  } else if (batch.input != kClockOnly) {
    char* event = memory.take(descriptor_.inputs[batch.input].event_size);
    layouts_[batch.input].copy_row(batch, 0, event);
    call.first.fields = event;
  }
  batch = batch.part(size, batch.size - size);
  return call;
}

const eplc_column* Feeder::align_columns(const Batch& batch, Arena& memory) const {
  const std::size_t count = descriptor_.inputs[batch.input].field_count;
  auto* columns = reinterpret_cast<eplc_column*>(memory.take((count + 1) * sizeof(eplc_column)));
  std::fill_n(columns, count, eplc_column{});
  for (const EventLayout::Field& field : layouts_[batch.input].used()) {
    const eplc_column& whole = batch.columns[field.position];
    columns[field.position] = {static_cast<const char*>(whole.values) + (std::size_t{batch.first} * field.width),
                               shift_nulls(whole.nulls, batch.first, batch.size, memory)};
  }
  return columns;
}

}  // namespace eplc::host
