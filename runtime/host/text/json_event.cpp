#include "runtime/host/text/json_event.h"

#include <algorithm>

#include "runtime/host/text/scan.h"

namespace eplc::host {
namespace {

bool is_dynamic(const FieldTree& field) { return field.info.type == core::FieldType::dynamic; }

}  // namespace

void JsonEvent::read_object(const std::vector<FieldTree>& fields, std::uint32_t element) {
  std::size_t next = 0;
  json_.each_member([&](const Token& key) { read_member(key.text, fields, next, element); });
}

void JsonEvent::read_member(std::string_view key, const std::vector<FieldTree>& fields, std::size_t& next,
                            std::uint32_t element) {
  const auto is_named = [&](const FieldTree& field) { return field.name == key; };
  const auto is_nearly_named = [&](const FieldTree& field) {
    return !is_dynamic(field) && same_name(field.name, key) && find_value(field.info, event_, element) == nullptr;
  };
  auto field = fields.begin() + static_cast<std::ptrdiff_t>(next);
  if (field == fields.end() || !is_named(*field)) field = std::find_if(fields.begin(), fields.end(), is_named);
  if (field == fields.end()) field = std::find_if(fields.begin(), fields.end(), is_nearly_named);
  if (field == fields.end()) {
    json_.skip();
    return;
  }
  next = static_cast<std::size_t>(field - fields.begin()) + 1;
  const char* value = json_.here();
  read_value(*field, element);
  while (field->twin != 0) {
    field += field->twin;
    json_.move_to(value);
    read_value(*field, element);
  }
}

void JsonEvent::read_value(const FieldTree& field, std::uint32_t element) {
  const bool is_list = field.info.is_list && element == kWhole;
  if (!field.wanted) {
    json_.skip();
  } else if (is_dynamic(field) && !is_list) {
    NumberStyle numbers;
    const std::string_view text = json_.skip();
    parse_scalar({text, text.begin()}, field.info, numbers, make_value(field.info, event_, element));
  } else if (json_.take_null()) {
    return;
  } else if (is_list) {
    read_list(field);
  } else if (field.info.is_struct) {
    require(json_.peek() == '{', field, "an object");
    store(make_value(field.info, event_, element), 0, true);
    read_object(field.members, element);
  } else {
    read_scalar(field, element);
  }
}

void JsonEvent::read_list(const FieldTree& field) {
  require(json_.peek() == '[', field, "an array");
  JsonScanner ahead = json_;
  make_lists(field, ahead.each_element([&](std::uint32_t /*element*/) { ahead.skip(); }));
  json_.each_element([&](std::uint32_t element) { read_value(field, element); });
}

/// An array of structs is a list for each member.
void JsonEvent::make_lists(const FieldTree& field, std::uint32_t size) {
  if (!field.wanted) return;
  const std::size_t bytes = size * element_size(field.info.type);
  char* elements = memory_.take(bytes);
  std::fill_n(elements, bytes, 0);
  store(make_value(field.info, event_), 0, eplc_list{elements, size});
  for (const FieldTree& member : field.members) make_lists(member, size);
}

void JsonEvent::read_scalar(const FieldTree& field, std::uint32_t element) {
  char* value = make_value(field.info, event_, element);
  const char* begin = json_.here();
  const char* end = is_digit(*begin) || *begin == '-' ? end_of_json_word(begin) : begin;
  const auto scan = [&](auto number) {
    const bool scanned = scan_number(begin, end, '.', number);
    store(value, 0, number);
    return scanned;
  };
  if (with_type(field.info.type, scan)) return json_.move_to(end);
  require(json_.peek() != '{' && json_.peek() != '[', field, "a single value");
  const Token token = json_.scalar();
  if (token.quoted && !is_text(field.info.type) && means_null(token.text)) {
    return element == kWhole ? store(event_, field.info.null_offset, true)
                             : store(value, value_size(field.info.type), false);
  }
  NumberStyle numbers;
  parse_scalar(token, field.info, numbers, value);
}

void JsonEvent::require(bool fits, const FieldTree& field, const char* need) {
  if (!fits) throw TextFault{json_.here(), "field " + quote(field.name) + " needs " + need};
}

}  // namespace eplc::host
