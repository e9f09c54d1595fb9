#include "runtime/host/column_batch.h"

#include <algorithm>

namespace eplc::host {

void ColumnBatch::assign(const core::InputInfo& input, Events events) {
  memory_.reset();
  input_ = &input;
  size_ = events.size;
  times_ = reinterpret_cast<core::Time*>(memory_.take(size_ * sizeof(core::Time)));
  std::transform(events.begin(), events.end(), times_, [](const Event& event) { return event.time; });
  columns_.clear();
  for (const core::FieldInfo& field : fields_of(input)) {
    columns_.push_back(field.used ? eplc_column{gather_values(field, events), gather_nulls(field, events)}
                                  : eplc_column{});
  }
}

const void* ColumnBatch::gather_values(const core::FieldInfo& field, Events events) {
  const auto gather = [&, offset = field.offset](auto zero) -> const void* {
    using T = decltype(zero);
    char* values = memory_.take(events.size * sizeof(T));
    for (std::uint32_t i = 0; i < events.size; ++i) store(values, i * sizeof(T), load<T>(events[i].fields, offset));
    return values;
  };
  return field.is_list ? gather(eplc_list{}) : with_type(field.type, gather);
}

/// A column without nulls gets no bitmap, which lets the fragment take its fastest loop.
const std::uint8_t* ColumnBatch::gather_nulls(const core::FieldInfo& field, Events events) {
  const auto is_null = [&](const Event& event) { return load<bool>(event.fields, field.null_offset); };
  if (std::none_of(events.begin(), events.end(), is_null)) return nullptr;
  const std::size_t bytes = core::align_to_8((events.size + 7) / 8);
  auto* nulls = reinterpret_cast<std::uint8_t*>(memory_.take(bytes));
  std::fill_n(nulls, bytes, 0);
  for (std::uint32_t i = 0; i < events.size; ++i) nulls[i / 8] |= static_cast<int>(is_null(events[i])) << (i % 8);
  return nulls;
}

}  // namespace eplc::host
