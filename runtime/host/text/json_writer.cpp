#include "runtime/host/text/json_writer.h"

#include <cmath>
#include <type_traits>

#include "runtime/host/text/payload_files.h"

namespace eplc::host {
namespace {

template <class T>
EPLC_INLINE void put_plain(TextBuffer& text, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    text.put(value ? "true" : "false");
  } else if constexpr (std::is_integral_v<T>) {
    text.put_integer(value);
  } else {
    text.put_floating(value);
  }
}

void put_json_scalar(TextBuffer& text, core::FieldType type, const char* at) {
  with_type(type, [&](auto zero) {
    const auto value = load<decltype(zero)>(at);
    if constexpr (std::is_same_v<decltype(zero), core::Text>) {
      type == core::FieldType::dynamic ? text.put({value.data, value.size})
                                       : text.put_json_string({value.data, value.size});
    } else {
      const bool needs_quotes = !std::isfinite(value);
      if (needs_quotes) text.put('"');
      put_plain(text, value);
      if (needs_quotes) text.put('"');
    }
  });
}

void put_json_object(TextBuffer& text, const std::vector<FieldTree>& fields, const char* row, std::uint32_t element) {
  text.put('{');
  for (const FieldTree& field : fields) {
    if (&field != fields.data()) text.put(',');
    text.put(field.json_key);
    put_json_value(text, field, row, element);
  }
  text.put('}');
}

}  // namespace

void put_json_value(TextBuffer& text, const FieldTree& field, const char* row, std::uint32_t element) {
  const char* value = find_value(field.info, row, element);
  if (value == nullptr) return text.put("null");
  if (field.info.is_list && element == kWhole) {
    text.put('[');
    for (std::uint32_t i = 0; i < load<eplc_list>(value).size; ++i) {
      if (i > 0) text.put(',');
      put_json_value(text, field, row, i);
    }
    return text.put(']');
  }
  if (field.info.is_file)
    return text.put_json_string(
        name_file({load<eplc_text>(value).data, load<eplc_text>(value).size}, field.files_folder));
  if (!field.info.is_struct) return put_json_scalar(text, field.info.type, value);
  load<bool>(value) ? put_json_object(text, field.members, row, element) : text.put("null");
}

}  // namespace eplc::host
