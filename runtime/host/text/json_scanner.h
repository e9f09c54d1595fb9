#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/host/arena.h"
#include "runtime/host/text/bytes.h"
#include "runtime/host/text/scalars.h"
#include "runtime/host/text/text_window.h"
#include "runtime/host/text/words.h"

namespace eplc::host {

/// Steps through JSON on one line, which ends in a line break and is padded as a `TextWindow` is. Throws `TextFault`.
class JsonScanner {
 public:
  static constexpr int kDeepest = 256;

  /// Strings with escapes are decoded into `memory`.
  JsonScanner(const char* at, Arena& memory) : at_(at), memory_(&memory) {}

  /// Where the next token begins.
  const char* here() {
    while (is_blank(*at_)) ++at_;
    return at_;
  }
  char peek() { return *here(); }
  void move_to(const char* at) { at_ = at; }

  bool take(char c) {
    const bool found = peek() == c;
    at_ += static_cast<int>(found);
    return found;
  }

  bool take_null() {
    const bool found = std::string_view(here(), 4) == "null";
    at_ += found ? 4 : 0;
    return found;
  }

  /// Calls `member` with each key of an object. It must step over the value.
  template <class Member>
  void each_member(Member&& member) {
    if (!take('{')) expected("'{'");
    if (take('}')) return;
    do {
      if (peek() != '"') expected("a key in double quotes");
      const Token key = string();
      if (!take(':')) expected("':'");
      member(key);
    } while (take(','));
    if (!take('}')) expected("',' or '}'");
  }

  /// Calls `element` with each position in an array. It must step over the value. Returns the array's size.
  template <class Element>
  std::uint32_t each_element(Element&& element) {
    if (!take('[')) expected("'['");
    std::uint32_t size = 0;
    if (take(']')) return size;
    do {
      element(size++);
    } while (take(','));
    if (!take(']')) expected("',' or ']'");
    return size;
  }

  /// A string, a number or a literal.
  Token scalar() { return peek() == '"' ? string() : word(); }

  /// Steps over any value, and gives its text.
  std::string_view skip(int depth = 0);

  [[noreturn]] void expected(const char* what);

 private:
  Token string() {
    const char* quote_mark = at_;
    const char* end = scan_until(at_ + 1, [](std::uint64_t word) {
      return bytes_equal(word, '"') | bytes_equal(word, '\\') | bytes_below(word, ' ');
    });
    if (EPLC_UNLIKELY(*end != '"')) return escaped_string();
    at_ = end + 1;
    return {between(quote_mark + 1, end), quote_mark, true};
  }
  Token escaped_string();
  char* unescape(char* to);
  std::uint32_t code_unit();
  Token word();

  const char* at_;
  Arena* memory_;
};

/// The end of the JSON number at `at`; null if there is none.
const char* skip_json_number(const char* at);
/// The same for a number or a literal that nothing but the end of a value follows.
const char* skip_json_word(const char* at);

/// Whether `c` may follow a value.
constexpr bool ends_json_value(char c) { return c == ',' || c == '}' || c == ']' || is_blank(c) || is_line_break(c); }

inline const char* end_of_json_word(const char* at) {
  while (!ends_json_value(*at)) ++at;
  return at;
}

}  // namespace eplc::host
