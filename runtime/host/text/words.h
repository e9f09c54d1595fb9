#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

// Small questions about text, which the readers share.
namespace eplc::host {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

inline std::string_view between(const char* begin, const char* end) {
  return {begin, static_cast<std::size_t>(end - begin)};
}

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

/// Without spaces, tabs and no-break spaces at either end.
std::string_view trim(std::string_view text);

/// Whether two names are equal but for letter case, spaces, `_` and `-`: `Wind Speed` and `wind_speed`.
bool same_name(std::string_view a, std::string_view b);

/// Whether `text` is one of `words`, in any letter case.
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words);

/// In any letter case. `extension` has its dot.
inline bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() > extension.size() && is_one_of(path.substr(path.size() - extension.size()), {extension});
}

/// The length of the longest beginning of `text` that is UTF-8.
std::size_t utf8_length(std::string_view text);

/// Control characters become spaces and stray bytes `?`, so that a file cannot drive the terminal.
std::string printable(std::string_view text);

/// Printable, and cut with `...` after `limit` bytes.
std::string clip(std::string_view text, std::size_t limit);

/// The user's text, for a message.
inline std::string quote(std::string_view text) { return "'" + clip(text, 40) + "'"; }

/// `'a', 'b', 'c'`: the `name`s of the first few items.
template <class Items>
std::string list_names(const Items& items) {
  std::string list;
  for (const auto& item : items) {
    if (list.size() > 200) return list + ", ...";
    list += (list.empty() ? "" : ", ") + quote(item.name);
  }
  return list.empty() ? "none" : list;
}

}  // namespace eplc::host
