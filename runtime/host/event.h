#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/core/value.h"

namespace eplc::host {

/// The `input` of an `Event` that only moves the clock.
inline constexpr std::uint32_t kClockOnly = UINT32_MAX;

struct Event {
  core::Time time;
  /// A position in `Descriptor::inputs`.
  std::uint32_t input;
  /// That input's C struct.
  const void* fields;
};

using Events = core::View<Event>;
using Inputs = core::View<core::InputInfo>;
using Outputs = core::View<core::OutputInfo>;
using Fields = core::View<core::FieldInfo>;

inline Inputs inputs_of(const core::Descriptor& fragment) { return {fragment.inputs, fragment.input_count}; }
inline Outputs outputs_of(const core::Descriptor& fragment) { return {fragment.outputs, fragment.output_count}; }
template <class InputOrOutput>
Fields fields_of(const InputOrOutput& info) {
  return {info.fields, info.field_count};
}

/// The position of the stream that `name` names: in full, or without its module or namespace.
std::optional<std::uint32_t> find_input(Inputs inputs, std::string_view name);

/// Events, a block at a time.
class EventSource {
 public:
  virtual ~EventSource() = default;

  /// The next events, which stay valid until the next call; none at the end. It waits for input only while it has
  /// nothing to give. It throws `InputError` once the events before a bad row have been given.
  virtual Events read() = 0;

  /// What was odd about the input, once it has ended.
  virtual std::vector<std::string> warnings() const { return {}; }
};

/// Calls `use` with a value of the C++ type that holds one `type`.
template <class Use>
EPLC_INLINE decltype(auto) with_type(core::FieldType type, Use&& use) {
  switch (type) {
    case core::FieldType::boolean:
      return use(bool{});
    case core::FieldType::int8:
      return use(std::int8_t{});
    case core::FieldType::int16:
      return use(std::int16_t{});
    case core::FieldType::int32:
      return use(std::int32_t{});
    case core::FieldType::int64:
      return use(std::int64_t{});
    case core::FieldType::float32:
      return use(float{});
    case core::FieldType::float64:
      return use(double{});
    case core::FieldType::string:
    case core::FieldType::dynamic:
      return use(core::Text{});
  }
  __builtin_unreachable();
}

/// The bytes of one value. In a list, its `present` flag follows them.
inline std::size_t value_size(core::FieldType type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

/// The bytes from one element of a list to the next.
inline std::size_t element_size(core::FieldType type) {
  return with_type(type, [](auto value) { return sizeof(core::Nullable<decltype(value)>); });
}

inline bool is_text(core::FieldType type) {
  return type == core::FieldType::string || type == core::FieldType::dynamic;
}

template <class T>
EPLC_INLINE T load(const void* from, std::size_t offset = 0) {
  T value;
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(from) + offset, sizeof value);
  return value;
}

template <class T>
EPLC_INLINE void store(void* to, std::size_t offset, T value) {
  std::memcpy(static_cast<char*>(to) + offset, static_cast<const void*>(&value), sizeof value);
}

}  // namespace eplc::host
