#include "runtime/host/batch.h"

#include <algorithm>
#include <utility>

namespace eplc::host {

EventLayout::EventLayout(const core::InputInfo& input) : blank_((input.event_size + 7) / 8) {
  for (std::uint32_t position = 0; position < input.field_count; ++position) {
    const core::FieldInfo& field = input.fields[position];
    store(blank_.data(), field.null_offset, true);
    const auto width = static_cast<std::uint32_t>(field.is_list ? sizeof(eplc_list) : value_size(field.type));
    if (field.used) used_.push_back({position, field.offset, field.null_offset, width});
    has_views_ |= field.used && is_view(field);
  }
}

void EventLayout::copy_rows(const Batch& batch, const std::uint32_t* rows, std::size_t count, char* events,
                            std::size_t stride) const {
  for (const Field field : used_) {
    const eplc_column column = batch.columns[field.position];
    with_width(field.width, [&, first = std::size_t{batch.first}](auto zero) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t at = first + rows[i];
        store(events, (i * stride) + field.offset, load<decltype(zero)>(column.values, at * sizeof zero));
        store(events, (i * stride) + field.null_offset, is_null(column, at));
      }
    });
  }
}

Events BatchSource::read() {
  constexpr std::size_t kMostEvents = 1024;
  if (unread_.size == 0) unread_ = read_batches();
  std::size_t widest = 0;
  for (const EventLayout& layout : layouts_) widest = std::max(widest, layout.blank().size());
  fields_.resize(kMostEvents * widest);
  events_.clear();
  for (std::uint64_t* fields = fields_.data(); unread_.size > 0 && events_.size() < kMostEvents;) {
    const Batch& batch = unread_[0];
    events_.push_back({batch.times[given_], batch.input, fields});
    if (batch.input != kClockOnly) {
      const EventLayout& layout = layouts_[batch.input];
      std::uint64_t* event = std::exchange(fields, std::copy(layout.blank().begin(), layout.blank().end(), fields));
      layout.copy_row(batch, given_, event);
    }
    if (++given_ < batch.size) continue;
    given_ = 0;
    unread_ = {unread_.data + 1, unread_.size - 1};
  }
  return view_of(events_);
}

}  // namespace eplc::host
