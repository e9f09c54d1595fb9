#include "runtime/host/revision/envelope.h"

#include <cstddef>
#include <cstdlib>
#include <iterator>

#include "runtime/core/memory.h"

namespace eplc::host::revision {
namespace {

constexpr core::FieldInfo hidden_field(const char* name, core::FieldType type, std::uint32_t offset,
                                       std::uint32_t null_offset) {
  return {name, type, false, false, true, -1, offset, null_offset};
}

constexpr core::FieldInfo kEnvelopeFields[] = {
    hidden_field("$time", core::FieldType::int64, offsetof(Envelope, time), offsetof(Envelope, is_absent)),
    hidden_field("$rank", core::FieldType::int64, offsetof(Envelope, rank), offsetof(Envelope, is_absent)),
    hidden_field("$erases", core::FieldType::boolean, offsetof(Envelope, erases), offsetof(Envelope, is_absent))};

constexpr core::FieldInfo kSpanFields[] = {
    hidden_field("start", core::FieldType::int64, offsetof(Span, start), offsetof(Span, lacks_start)),
    hidden_field("end", core::FieldType::int64, offsetof(Span, end), offsetof(Span, lacks_end))};

}  // namespace

core::Time history_of(Inputs inputs) {
  if (inputs.size == 0 || !is_span(inputs[inputs.size - 1])) return 0;
  return std::strtoll(inputs[inputs.size - 1].name + kSpanInput.size(), nullptr, 10);
}

EnvelopedInputs::EnvelopedInputs(Inputs declared, core::Time history)
    : span_name_(std::string(kSpanInput) + std::to_string(history)) {
  for (core::InputInfo input : declared) {
    std::vector<core::FieldInfo>& fields = fields_.emplace_back(input.fields, input.fields + input.field_count);
    const auto at = static_cast<std::uint32_t>(core::align_to_8(input.event_size));
    for (core::FieldInfo field : kEnvelopeFields) {
      field.offset += at;
      field.null_offset += at;
      fields.push_back(field);
    }
    input.fields = fields.data();
    input.field_count = static_cast<std::uint32_t>(fields.size());
    input.event_size = at + sizeof(Envelope);
    inputs.push_back(input);
  }
  inputs.push_back({span_name_.c_str(), kSpanFields, std::size(kSpanFields), sizeof(Span), nullptr, nullptr});
}

std::vector<core::InputInfo> declared_inputs(Inputs inputs) {
  std::vector<core::InputInfo> declared(inputs.begin(), inputs.end());
  if (history_of(inputs) == 0) return declared;
  declared.pop_back();
  for (core::InputInfo& input : declared) input.field_count -= std::size(kEnvelopeFields);
  return declared;
}

}  // namespace eplc::host::revision
