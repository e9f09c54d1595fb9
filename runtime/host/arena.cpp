#include "runtime/host/arena.h"

#include <algorithm>

namespace eplc::host {

void Arena::grow(std::size_t bytes) {
  constexpr std::size_t kLargestStep = std::size_t{16} << 20;
  if (newest_) older_.push_back(std::move(newest_));
  size_ = std::min(2 * size_, kLargestStep) + bytes;
  used_ = 0;
  newest_.reset(new char[size_]);
}

std::size_t Arena::own_text(char* text) {
  const auto view = load<eplc_text>(text);
  store(text, 0, eplc_text{copy(view.data, view.size), view.size});
  return view.size;
}

const void* Arena::copy_event(const core::InputInfo& input, const void* fields) {
  char* event = copy(fields, input.event_size);
  own_views(fields_of(input), event);
  return event;
}

std::size_t Arena::own_views(Fields fields, char* event) {
  std::size_t size = 0;
  for (const core::FieldInfo& field : fields) {
    if (!field.used || load<bool>(event, field.null_offset)) continue;
    if (field.is_list) {
      const auto list = load<eplc_list>(event, field.offset);
      const std::size_t stride = element_size(field.type);
      char* elements = copy(list.data, list.size * stride);
      store(event, field.offset, eplc_list{elements, list.size});
      size += list.size * stride;
      for (std::size_t i = 0; is_text(field.type) && i < list.size; ++i) size += own_text(elements + (i * stride));
    } else if (is_text(field.type)) {
      size += own_text(event + field.offset);
    }
  }
  return size;
}

}  // namespace eplc::host
