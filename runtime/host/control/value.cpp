#include "runtime/host/control/value.h"

#include "runtime/core/archive.h"
#include "runtime/host/event.h"
#include "runtime/host/text/number_in.h"
#include "runtime/host/text/words.h"

namespace eplc::host {
namespace {

const char* described(core::FieldType type) {
  constexpr const char* kByType[] = {"true or false", "a byte",   "a short",    "an int",   "a long",
                                     "a float",       "a double", "UTF-8 text", "JSON text"};
  return kByType[static_cast<int>(type)];
}

std::string_view without_quotes(std::string_view text) {
  const bool has_quotes = text.size() >= 2 && (text[0] == '\'' || text[0] == '"') && text.back() == text[0];
  return has_quotes ? text.substr(1, text.size() - 2) : text;
}

template <class T>
std::optional<T> scalar_in(std::string_view text) {
  if constexpr (std::is_same_v<T, core::Text>) {
    text = without_quotes(text);
    if (utf8_length(text) != text.size()) return std::nullopt;
    return core::Text{text.data(), static_cast<std::uint32_t>(text.size())};
  } else if constexpr (std::is_same_v<T, bool>) {
    if (!is_one_of(trim(text), {"true", "false"})) return std::nullopt;
    return is_one_of(trim(text), {"true"});
  } else {
    text = trim(text);
    return number_in<T>(text.substr(text.size() > 1 && text[0] == '+' && text[1] != '-' ? 1 : 0));
  }
}

/// Commas within quotes part nothing.
std::vector<std::string_view> items_in(std::string_view text) {
  std::vector<std::string_view> items;
  char open_quote = 0;
  for (std::size_t begin = 0, at = 0; at <= text.size() && !text.empty(); ++at) {
    if (at == text.size() || (text[at] == ',' && open_quote == 0)) {
      items.push_back(trim(text.substr(begin, at - begin)));
      begin = at + 1;
    } else if (text[at] == open_quote) {
      open_quote = 0;
    } else if ((text[at] == '\'' || text[at] == '"') && trim(text.substr(begin, at - begin)).empty()) {
      open_quote = text[at];
    }
  }
  return items;
}

template <class Value>
Bytes archived(Value value) {
  core::Env env;
  core::Archive sizer = core::Archive::saving(env, nullptr, 0);
  sizer(value);
  Bytes bytes(sizer.position());
  core::Archive::saving(env, bytes.data(), bytes.size())(value);
  return bytes;
}

}  // namespace

Assignment parse_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) throw UsageError(quote(text) + " is not NAME=VALUE");
  return {std::string(trim(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

Bytes encode_value(const Assignment& assignment, core::FieldType type, bool is_list) {
  if (assignment.value.size() > kLongestValue) throw Error("a variable's value has 1 MiB at most");
  if (type == core::FieldType::dynamic)
    throw Error(quote(assignment.name) + " has no fixed type, so only a query can set it");
  return with_type(type, [&](auto zero) {
    using Item = core::Nullable<decltype(zero)>;
    const auto item_in = [&](std::string_view text) {
      if (text == "null") return Item();
      if (const auto value = scalar_in<decltype(zero)>(text)) return Item(*value);
      throw Error((is_list ? "each item of " : "") + quote(assignment.name) + " is " + described(type) + ", and " +
                  quote(text) + " is not");
    };
    if (!is_list || assignment.value == "null") return archived(item_in(assignment.value));
    std::vector<Item> items;
    for (const std::string_view text : items_in(assignment.value)) items.push_back(item_in(text));
    using List = core::View<Item>;
    return archived(core::Nullable<List>(List{items.data(), static_cast<std::uint32_t>(items.size())}));
  });
}

}  // namespace eplc::host
