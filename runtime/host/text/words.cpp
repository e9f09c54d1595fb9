#include "runtime/host/text/words.h"

#include <cstdint>

namespace eplc::host {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

char lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }

/// The bytes of the character that `text` begins with; 0 if they are not UTF-8.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0x7F >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (!continues_character(text[i])) return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  constexpr std::uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kLeast[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

}  // namespace

std::string_view trim(std::string_view text) {
  for (std::size_t size = text.npos; size != text.size();) {
    size = text.size();
    if (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    if (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (starts_with(text, kNoBreakSpace)) text.remove_prefix(2);
    if (text.size() >= 2 && text.substr(text.size() - 2) == kNoBreakSpace) text.remove_suffix(2);
  }
  return text;
}

bool same_name(std::string_view a, std::string_view b) {
  const auto counts = [](char c) { return c != ' ' && c != '_' && c != '-'; };
  for (const char *x = a.begin(), *y = b.begin();; ++x, ++y) {
    x = std::find_if(x, a.end(), counts);
    y = std::find_if(y, b.end(), counts);
    if (x == a.end() || y == b.end()) return x == a.end() && y == b.end();
    if (lower(*x) != lower(*y)) return false;
  }
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return std::equal(text.begin(), text.end(), word.begin(), word.end(),
                      [](char x, char y) { return lower(x) == lower(y); });
  });
}

std::size_t utf8_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    const std::size_t length = character_length({text.data() + at, text.size() - at});
    if (length == 0) break;
    at += length;
  }
  return at;
}

std::string printable(std::string_view text) {
  std::string result(text);
  for (std::size_t at = 0; (at += utf8_length(text.substr(at))) < text.size();) result[at++] = '?';
  std::replace_if(result.begin(), result.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return result;
}

std::string clip(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return printable(text);
  while (limit > 0 && continues_character(text[limit])) --limit;
  return printable(text.substr(0, limit)) + "...";
}

}  // namespace eplc::host
