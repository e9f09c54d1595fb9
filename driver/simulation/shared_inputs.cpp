#include "driver/simulation/shared_inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "driver/exit.h"

namespace eplc::driver::simulation {

void SharedInputs::add(const Performance& stage) {
  std::vector<std::uint32_t>& own = positions_.emplace_back();
  for (std::uint32_t i = 0; i < stage.inputs().size; ++i) {
    const core::InputInfo& input = stage.inputs()[i];
    const std::uint32_t position = position_of(all(), input.name).value_or(inputs_.size());
    if (position == inputs_.size()) {
      inputs_.push_back(input);
      inputs_.back().fields = fields_.emplace_back(input.fields, input.fields + input.field_count).data();
    }
    merge(position, input, stage.takes_in(i));
    own.resize(inputs_.size(), host::kClockOnly);
    own[position] = i;
  }
}

/// Fragments lay the same fields out alike, so the layout is that of any that takes the stream in.
void SharedInputs::merge(std::uint32_t position, const core::InputInfo& input, bool is_taken_in) {
  const auto meaning = [](const core::FieldInfo& field) {
    return std::tuple(std::string_view(field.name), field.type, field.is_list, field.is_file, field.parent);
  };
  std::vector<core::FieldInfo>& fields = fields_[position];
  if (!std::ranges::equal(fields, host::fields_of(input), {}, meaning, meaning))
    throw Failure(Exit::fault, fmt::format("a change may not give the input '{}' other fields", input.name));
  if (!is_taken_in) return;
  inputs_[position].event_size = input.event_size;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const bool was_used = fields[i].used;
    fields[i] = input.fields[i];
    fields[i].used |= was_used;
  }
}

}  // namespace eplc::driver::simulation
